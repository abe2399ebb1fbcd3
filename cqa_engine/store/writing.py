"""Adding a page's or a reply's worth of records to the store."""

from collections.abc import Iterable

from cqa_engine.records import Record, Source
from cqa_engine.store import staging
from cqa_engine.store.database import Store
from cqa_engine.store.merging import Merge


def add_records(store: Store, source: Source, records: Iterable[Record]) -> None:
    """Stores all of them or none, in one transaction, creating the site if it is new.

    A Vote or a FirstText counts only with its post among the records, and a Vote only if the source has dated_votes.
    """
    rows = staging.as_rows(records)
    with store.writing() as connection:
        if not store.rows("SELECT 1 FROM temp.sqlite_master WHERE name = 'staged_questions'"):
            staging.create_tables(connection, "temp")
            for table in staging.LOOKED_UP_BY:
                staging.create_index(connection, "temp", table)
        staging.insert_rows(connection, "temp", 0, rows)
        merge = Merge(connection, "temp", 0, source)
        for table, values in rows.items():
            merge.move(table, 1, len(values))
        merge.finish()
        for table in rows:
            connection.execute(f"DELETE FROM temp.staged_{table}")
