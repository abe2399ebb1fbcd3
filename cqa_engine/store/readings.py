"""Keeping what slow readers made of a question's text, so that it is worked out once."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from hashlib import blake2b

from cqa_engine.progress import Progress, silent
from cqa_engine.records import Id
from cqa_engine.store.database import Store
from cqa_engine.store.history import LISTED, rows_for

BATCH = 256


@dataclass(frozen=True)
class Readings:
    store: Store
    site: int | None
    remember: bool
    hurried: bool = False  # A badge must not queue behind an import.
    progress: Progress = silent

    def read(
        self,
        step: str,
        questions: Sequence[Id],
        keys: Sequence[str],
        work_out: Callable[[Sequence[int]], Sequence[bytes]],
    ) -> list[bytes]:
        """A value per question. Its key names the reader and all that it reads; `work_out` gets the rows missing."""
        digests = [
            int.from_bytes(blake2b(key.encode(errors="replace"), digest_size=8).digest(), signed=True) for key in keys
        ]
        sql = f"SELECT digest, value FROM readings WHERE site = :site AND question IN {LISTED}"
        values = dict(rows_for(self.store, sql, self.site, set(questions)))
        missing = list({digest: row for row, digest in enumerate(digests) if digest not in values}.values())
        for start in range(0, len(missing), BATCH):
            self.progress(step, start, len(missing))
            rows = missing[start : start + BATCH]
            values.update(zip((digests[row] for row in rows), work_out(rows), strict=True))
            if self.remember and self.site is not None:
                patience = self.store.without_waiting() if self.hurried else nullcontext()
                with patience, self.store.writing() as connection:
                    connection.executemany(
                        # A question that was forgotten meanwhile must stay forgotten.
                        "INSERT OR IGNORE INTO readings SELECT site, id, ?, ? FROM questions WHERE site = ? AND id = ?",
                        [(digests[row], values[digests[row]], self.site, questions[row]) for row in rows],
                    )
        return [values[digest] for digest in digests]
