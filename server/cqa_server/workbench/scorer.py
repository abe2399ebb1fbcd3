"""A thread that keeps the queue's questions scored, and sleeps when they are."""

import logging
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from cqa_engine.errors import CqaError
from cqa_engine.moderation.filters import Filters
from cqa_engine.moderation.scoring import score_questions, stale_questions
from cqa_engine.records import Id
from cqa_server.changes import Change, Changes
from cqa_server.services import Services

# Short batches with a rest between them, so that a badge never waits long for the interpreter.
BATCH = 20
REST_SECONDS = 0.03
# After a page is stored, its own badges come first. They also leave less to do here.
GIVE_WAY_SECONDS = 0.5


class Scoring(NamedTuple):
    done: int = 0
    total: int = 0
    problem: str | None = None


class Scorer:
    def __init__(self, services: Services) -> None:
        self.progress = Scoring()
        self.advanced = Changes()  # Fires when progress or predictions may have changed.
        self._services = services
        self._wanted: dict[Filters, None] = {Filters(): None}
        self._history_changed: dict[str, float] = {}
        self._lock = threading.Lock()
        self._wake = threading.Event()

    def start(self) -> None:
        self._wake.set()
        threading.Thread(target=self._run, name="queue scorer", daemon=True).start()

    def want(self, filters: Filters) -> None:
        with self._lock:
            self._wanted[filters] = None
        self._wake.set()

    def _notice(self, change: Change) -> None:
        if change.questions is None:
            self._history_changed[change.host] = time.time()
        self.want(Filters(site=change.host))

    def _run(self) -> None:
        with self._services.changes.subscription(self._notice):
            while self._wake.wait():
                time.sleep(GIVE_WAY_SECONDS)
                with self._lock:
                    self._wake.clear()
                    wanted, self._wanted = list(self._wanted), {}
                self.progress = Scoring()
                self._score(self._stale(wanted))

    def _stale(self, wanted: list[Filters]) -> dict[str, list[Id]]:
        stale: dict[str, dict[Id, None]] = {}
        with self._surviving(), self._services.store() as store:
            for filters in wanted:
                for host in filters.hosts(store):
                    model, changed = self._services.assessor.version(host), self._history_changed.get(host, 0)
                    ids = stale_questions(store, host, filters, model, time.time(), changed)
                    stale.setdefault(host, {}).update(dict.fromkeys(ids))
        return {host: list(ids) for host, ids in stale.items()}

    def _score(self, stale: dict[str, list[Id]]) -> None:
        # Reported even with nothing to do: a badge may have scored what a queue is waiting for.
        self._report(total=sum(map(len, stale.values())))
        # Sites take turns, so that an early ranking already has some of each.
        batches = [
            (host, ids[start : start + BATCH])
            for start in range(0, max(map(len, stale.values()), default=0), BATCH)
            for host, ids in stale.items()
            if start < len(ids)
        ]
        for host, batch in batches:
            with self._surviving(), self._services.store() as store:
                score_questions(store, self._services.assessor, host, batch, time.time())
            self._report(done=self.progress.done + len(batch))
            time.sleep(REST_SECONDS)

    def _report(self, **changes: Any) -> None:
        self.progress = self.progress._replace(**changes)
        self.advanced.publish("")

    @contextmanager
    def _surviving(self) -> Iterator[None]:
        """A full disk or one bad batch is shown in the queue. It must not end scoring for good."""
        try:
            yield
        except Exception as error:
            if not isinstance(error, CqaError):
                logging.getLogger(__name__).exception("Scoring for the queue failed")
            self._report(problem=f"Some questions could not be scored. {error}")
