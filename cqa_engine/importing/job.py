"""One import: what was asked for, and how far it has come."""

import hashlib
import time
from dataclasses import asdict, dataclass, field
from importlib.metadata import version

from cqa_engine.importing.census import Census
from cqa_engine.sources.saved_files import SavedFile
from cqa_engine.store.stage import Stage

CHECKPOINT_SECONDS = 2.0


@dataclass(frozen=True)
class Request:
    files: list[SavedFile]
    site: str | None
    since: float | None
    tags: frozenset[str]

    @property
    def key(self) -> str:
        """The same for as long as the files, the options and the program are."""
        files = [(file, (facts := file.path.stat()).st_size, facts.st_mtime_ns) for file in self.files]
        asked = (version("cqa-assistant"), files, self.site, self.since, sorted(self.tags))
        return hashlib.sha256(ascii(asked).encode()).hexdigest()[:20]


@dataclass
class Bookmark:
    read: list[int] = field(default_factory=list)  # The next batch: its pass, file, member and number.
    passed_over: dict[str, str] = field(default_factory=dict)  # Stray files, each with why it is no table.
    is_staged: bool = False
    merged: dict[str, int] = field(default_factory=dict)  # The last row of each table.
    stored_before: dict[str, int] = field(default_factory=dict)  # Each site's questions.


class Job:
    def __init__(self, request: Request, stage: Stage) -> None:
        self.request = request
        self.stage = stage
        saved = stage.state()
        self.is_resumed = bool(saved)
        self.bookmark = Bookmark(**saved["bookmark"]) if saved else Bookmark()
        # A group's place in this list is the number of its source in the stage.
        self.groups = [Census(**census) for census in saved["groups"]] if saved else []
        self._saved_at = time.monotonic()

    @property
    def sites(self) -> list[str]:
        return sorted({str(group.site) for group in self.groups})

    def checkpoint(self) -> None:
        self.stage.checkpoint({"bookmark": asdict(self.bookmark), "groups": [vars(group) for group in self.groups]})
        self._saved_at = time.monotonic()

    def checkpoint_if_due(self) -> None:
        if time.monotonic() - self._saved_at >= CHECKPOINT_SECONDS:
            self.checkpoint()
