"""From what a tab shows to the wording of its badges, by way of the store and the models."""

import hashlib
import logging
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from functools import partial
from typing import Any, NamedTuple

from cqa_engine.assessment import Assessment
from cqa_engine.records import Id, Thread, Verdict
from cqa_engine.sources.pages import read_page
from cqa_engine.store.predictions import record_predictions
from cqa_engine.store.threads import latest_threads
from cqa_engine.store.verdicts import give_verdict, standing_verdicts
from cqa_engine.store.writing import add_records
from cqa_engine.threads import threads_from
from cqa_server.changes import Change
from cqa_server.live.recent import Recent
from cqa_server.live.scribe import Scribe
from cqa_server.services import Services
from cqa_server.wording import worded

# About a screenful of rows is scored and sent before the rest.
FIRST_BATCH = 10
BATCH = 100

log = logging.getLogger(__name__)

Badge = dict[str, Any]


class Sighting(NamedTuple):
    """The questions on a page, and their way into the store."""

    threads: list[Thread]
    write: Future[None] | None  # None for a page that is private, or was stored a moment ago.


class Badges:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._scribe = Scribe(services)
        self._sightings: Recent[tuple[bytes, list[Thread]]] = Recent(200)
        self._assessed: Recent[tuple[Thread, Assessment]] = Recent(2000)
        services.changes.subscribe(self._notice)

    def sight(self, url: str, content: str, seen_at: float, *, private: bool) -> Sighting:
        """Reads a page and starts storing it. The same page again within minutes tells nothing new."""
        digest = hashlib.sha256(content.encode(errors="replace")).digest()
        earlier = None if private else self._sightings.get(url)
        if earlier and earlier[0] == digest:
            return Sighting(earlier[1], None)
        page = read_page(content, url, seen_at)
        threads = threads_from(page.records, seen_at)
        if private or not threads:
            return Sighting(threads, None)
        write = self._scribe.submit(partial(add_records, source=page.source, records=page.records))
        self._sightings.put(url, (digest, threads))
        write.add_done_callback(self._report_failure)
        self._scribe.wait_briefly(write)
        return Sighting(threads, write)

    def announce(self, host: str, sighting: Sighting) -> None:
        """Tells other tabs and the queue of a page, once it is stored."""
        ids = [thread.question.id for thread in sighting.threads]
        if sighting.write:
            sighting.write.add_done_callback(lambda _: self._services.changes.publish(host, ids))

    def batches(self, host: str, shown: Sequence[Thread], *, private: bool) -> Iterator[list[Badge]]:
        start, size = 0, FIRST_BATCH
        while start < len(shown):
            yield from self._batch(host, shown[start : start + size], private)
            start, size = start + size, BATCH

    def judge(self, verdict: Verdict) -> Future[None]:
        """Done once the verdict is on disk. It follows the write of the page on which it was given."""
        write = self._scribe.submit(partial(give_verdict, verdict=verdict))
        write.add_done_callback(lambda _: self._services.changes.publish(verdict.site, [verdict.question]))
        return write

    def _batch(self, host: str, shown: Sequence[Thread], private: bool) -> Iterator[list[Badge]]:
        services, now = self._services, time.time()
        ids = [thread.question.id for thread in shown]
        version = services.model_version(host)
        with services.store() as store:
            latest = [] if private else latest_threads(store, host, ids)
            stored = {thread.question.id: thread for thread in latest}
            # The store may know more than the page, such as a row's body, or may not have taken the page yet.
            threads = [_newer(stored.get(thread.question.id), thread) for thread in shown]
            assessments = {} if private else self._still_valid(host, threads, version)
            fresh = [thread for thread in threads if thread.question.id not in assessments]
            keep = [thread for thread in fresh if stored.get(thread.question.id) is thread]
            if fresh:
                made = services.assessor.assess(store, host, fresh, now, remember=len(keep) == len(fresh))
                assessments |= {assessment.question: assessment for assessment in made}
            verdicts = standing_verdicts(store, host, ids)

        notice = services.assessor.notice(host)
        yield [
            worded(thread, assessments[question], verdicts.get(question)) | {"notice": notice}
            for question, thread in zip(ids, threads, strict=True)
        ]
        if keep:
            kept = [assessments[thread.question.id] for thread in keep]
            for thread, assessment in zip(keep, kept, strict=True):
                self._assessed.put((host, thread.question.id), (thread, assessment))
            write = partial(record_predictions, host=host, threads=keep, assessments=kept, now=now)
            self._scribe.submit(write).add_done_callback(self._report_failure)

    def _still_valid(self, host: str, threads: Sequence[Thread], version: str) -> dict[Id, Assessment]:
        valid = {}
        for thread in threads:
            if recent := self._assessed.get((host, thread.question.id)):
                then, assessment = recent
                if assessment.model == version and then._replace(seen_at=thread.seen_at) == thread:
                    valid[thread.question.id] = assessment
        return valid

    def _notice(self, change: Change) -> None:
        if change.questions is None:
            self._forget_recent_work()

    def _report_failure(self, write: Future[None]) -> None:
        if error := write.exception():
            log.warning("A page was scored but not stored. %s", error)
            self._forget_recent_work()

    def _forget_recent_work(self) -> None:
        self._sightings.clear()
        self._assessed.clear()


def _newer(stored: Thread | None, shown: Thread) -> Thread:
    return stored if stored and stored.seen_at >= shown.seen_at else shown
