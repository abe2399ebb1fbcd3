"""What every handler shares: the home, the store, the models and news of changes."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from queue import Empty, Full, LifoQueue
from typing import TYPE_CHECKING

from flask import current_app

from cqa_engine.home import Home
from cqa_engine.store.database import Store
from cqa_server.changes import Changes
from cqa_server.credentials import Credentials

if TYPE_CHECKING:
    from cqa_engine.models.assessor import Assessor

IDLE_CONNECTIONS = 8


class Services:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.changes = Changes()
        self._idle_stores: LifoQueue[Store] = LifoQueue(IDLE_CONNECTIONS)
        self._idle_stores.put(Store(home))  # A store that cannot be opened stops the server from starting.
        self.credentials = Credentials(home)
        self._assessor: Assessor | None = None
        self._assessor_lock = threading.Lock()

    @property
    def assessor(self) -> "Assessor":
        """Loaded on first use, so that pages which score nothing never wait for the numerical libraries."""
        with self._assessor_lock:
            if self._assessor is None:
                from cqa_engine.models.assessor import Assessor

                self._assessor = Assessor(self.home)
            return self._assessor

    @contextmanager
    def store(self) -> Iterator[Store]:
        """Lends a connection to the calling thread. It never waits for another borrower."""
        try:
            store = self._idle_stores.get_nowait()
        except Empty:
            store = Store(self.home)
        try:
            yield store
        finally:
            try:
                self._idle_stores.put_nowait(store)
            except Full:
                store.close()


def current_services() -> Services:
    """In a request or socket handler. A thread that outlives its request must be handed the result."""
    return current_app.extensions["cqa"]
