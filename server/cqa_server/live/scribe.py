"""Writing on one thread, in order, so that no badge waits while another process holds the store."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import Full, Queue

from cqa_engine.errors import StoreError
from cqa_engine.store.database import Store
from cqa_server.services import Services

MAX_WAITING_WRITES = 2000
PATIENCE_SECONDS = 0.25

Write = Callable[[Store], None]


class Scribe:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._waiting: Queue[tuple[Write, Future[None]]] = Queue(MAX_WAITING_WRITES)
        self._busy_since: float | None = None
        threading.Thread(target=self._work, name="scribe", daemon=True).start()

    def submit(self, write: Write) -> Future[None]:
        done: Future[None] = Future()
        try:
            self._waiting.put_nowait((write, done))
        except Full:
            done.set_exception(StoreError("Too many writes are waiting for the store, which another command holds."))
        return done

    def wait_briefly(self, write: Future[None]) -> None:
        """Waits a moment for a write, and not at all behind one that is already held up."""
        started = self._busy_since or time.monotonic()
        wait([write], timeout=max(0.0, started + PATIENCE_SECONDS - time.monotonic()))

    def _work(self) -> None:
        while True:
            write, done = self._waiting.get()
            self._busy_since = time.monotonic()
            try:
                with self._services.store() as store:
                    write(store)
            except Exception as error:
                self._busy_since = None
                done.set_exception(error)
            else:
                self._busy_since = None
                done.set_result(None)
