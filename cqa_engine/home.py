"""The one folder that holds everything a user has stored."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs


@dataclass(frozen=True)
class Home:
    path: Path

    @classmethod
    def default(cls) -> "Home":
        chosen = os.environ.get("CQA_HOME") or platformdirs.user_data_dir("cqa-assistant", appauthor=False)
        return cls(Path(chosen).expanduser().absolute())

    def file(self, name: str) -> Path:
        """The path of a file in the home, which is created readable by its owner alone."""
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        return self.path / name

    def folder(self, name: str) -> Path:
        folder = self.file(name)
        folder.mkdir(exist_ok=True)
        return folder
