import sqlite3
import subprocess
import sys

import pytest

from cqa_engine.errors import StoreError
from cqa_engine.store.database import STORE_FILE, Store
from cqa_engine.store.migrations import FORMAT_VERSION, migrations


def test_a_new_store_is_current_and_in_wal_mode(store):
    assert store.db.journal_mode == "wal"
    assert store.rows("PRAGMA user_version") == [(FORMAT_VERSION,)]
    assert len(migrations.applied(store.db)) == FORMAT_VERSION


def test_a_newer_store_is_refused_untouched(home):
    connection = sqlite3.connect(home.file(STORE_FILE))
    connection.execute(f"PRAGMA user_version = {FORMAT_VERSION + 1}")
    connection.close()
    before = home.file(STORE_FILE).read_bytes()
    with pytest.raises(StoreError, match="upgrade cqa-assistant"):
        Store(home)
    assert home.file(STORE_FILE).read_bytes() == before


def test_a_file_that_is_no_store_is_refused_untouched(home):
    home.file(STORE_FILE).write_text("notes " * 100)
    with pytest.raises(StoreError, match="not a database"):
        Store(home)
    assert home.file(STORE_FILE).read_text() == "notes " * 100


def test_several_processes_can_create_the_store_at_once(home):
    command = [sys.executable, "-m", "cqa_server", "status"]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(6)]
    assert [process.wait() for process in processes] == [0] * 6
