"""Looking at what a store holds."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from cqa_engine.home import Home
from cqa_engine.importing import import_paths
from cqa_engine.store.database import Store

TABLES = ["questions", "answers", "revisions", "sightings", "votes", "comments", "users", "coverage", "verdicts"]
EMPTY = {table: set() for table in ["sites", *TABLES]}


def everything(store):
    """Each table's rows, with the host beside them and without the site's number, which depends on order."""
    held = {"sites": set(store.rows("SELECT host, link_pattern FROM sites"))}
    for table in TABLES:
        rows = store.rows(f"SELECT host, {table}.* FROM {table} JOIN sites ON sites.id = site")
        held[table] = {(host, *rest) for host, _, *rest in rows}
    return held


@contextmanager
def scratch_store():
    """An empty store, for property tests, whose examples cannot share a fixture. Its home has room for files."""
    with tempfile.TemporaryDirectory() as folder, Store(Home(Path(folder))) as store:
        store.rows("PRAGMA synchronous = OFF")
        yield store


def imported(*paths, **options):
    """Everything that a new store holds after importing the paths."""
    with scratch_store() as store:
        import_paths(store, paths, **options)
        return everything(store)
