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
SLICE_ROWS = 500


@contextmanager
def attached(store: Store, stage: Stage) -> Iterator[None]:
    usual_cache = store.rows("PRAGMA cache_size")[0][0]
    store.rows("ATTACH ? AS stage", [str(stage.path)])
    store.rows("PRAGMA cache_size = -64000")
    try:
        yield
    finally:
        store.rows(f"PRAGMA cache_size = {usual_cache}")
        store.rows("DETACH stage")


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
