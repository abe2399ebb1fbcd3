"""Merging a large stage in transactions so short that a running server hardly waits."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from cqa_engine.records import Source
from cqa_engine.store.database import Store
from cqa_engine.store.merging import Merge
from cqa_engine.store.stage import Stage

TURN_SECONDS = 0.04
PAUSE_SECONDS = 0.002
SLICE_ROWS = 250

# A 64 MB cache, statements' undo logs in memory, and a wait for the disk every 40 MB instead of every 4.
_SETTINGS = {"cache_size": -64_000, "temp_store": 2, "wal_autocheckpoint": 10_000}


@contextmanager
def attached(store: Store, stage: Stage) -> Iterator[None]:
    usual = {name: store.rows(f"PRAGMA {name}")[0][0] for name in _SETTINGS}
    store.rows("ATTACH ? AS stage", [str(stage.path)])
    _configure(store, _SETTINGS)
    try:
        yield
    finally:
        _configure(store, usual)
        store.rows("DETACH stage")


def _configure(store: Store, settings: dict[str, int]) -> None:
    for name, value in settings.items():
        store.rows(f"PRAGMA {name} = {value}")


def merge_in_turns(store: Store, sources: list[Source], table: str, done: int, total: int) -> Iterator[int]:
    """Merges an attached stage's table after row done, and yields the last row merged after each transaction."""
    owners = f"SELECT DISTINCT source FROM stage.staged_{table} WHERE rowid BETWEEN ? AND ?"
    while done < total:
        with store.writing() as connection:
            deadline = time.monotonic() + TURN_SECONDS
            while done < total and time.monotonic() < deadline:
                first, done = done + 1, min(done + SLICE_ROWS, total)
                for (number,) in store.rows(owners, [first, done]):
                    Merge(connection, "stage", number, sources[number]).move(table, first, done)
        yield done
        time.sleep(PAUSE_SECONDS)


def finish_merging(store: Store, sources: list[Source]) -> None:
    with store.writing() as connection:
        for number, source in enumerate(sources):
            Merge(connection, "stage", number, source).finish()
