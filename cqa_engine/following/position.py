"""How far a feed has got. It is saved after the records that it speaks of, so a crash repeats and never skips."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Self


@dataclass
class Sweep:
    """A walk through one of a site's lists, over one period."""

    listing: str
    start: float
    end: float | None  # None for news, which is swept again and again.
    cursor: float  # By the site's clock, so that a wrong clock here leaves no gap.
    reached: float  # Everything from start to here has been listed.
    page: int = 0
    due: float = 0
    doubted: bool = False  # The last page was empty, which counts only when it happens twice.
    # For lists that are paged by offset, and so are walked until a pass finds nothing new.
    began: float | None = None
    newest: float | None = None
    found: bool = False


@dataclass
class Errand:
    """A lookup that an earlier reply called for."""

    path: str
    parameters: dict[str, Any]
    pages: int  # At most.
    due: float
    page: int = 0


@dataclass
class Position:
    earliest: float  # Where the earliest sweep starts.
    whole_from: float = 0  # Some post before this was left out.
    sweeps: list[Sweep] = field(default_factory=list)
    errands: list[Errand] = field(default_factory=list)
    next_turns: dict[str, float] = field(default_factory=dict)

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        saved = json.loads(text)
        sweeps, errands = [Sweep(**each) for each in saved["sweeps"]], [Errand(**each) for each in saved["errands"]]
        return cls(**saved | {"sweeps": sweeps, "errands": errands})
