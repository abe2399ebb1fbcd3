"""One open page: the questions that it shows, and keeping their badges current."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial

from cqa_engine.errors import BadInputError, CqaError, UnrecognisedPageError
from cqa_engine.records import Id, Judgement, Verdict
from cqa_server.changes import Change
from cqa_server.channel import Channel
from cqa_server.live.badges import Badge, Badges, Shown

MAX_QUESTIONS = 5000
MAX_WAITING_PAGES = 200  # After a restart, a long list sends each screenful again.

log = logging.getLogger(__name__)

# Python runs one thread at a time, so more would only delay the first of many pages.
_turns = threading.BoundedSemaphore(4)


class Tab:
    """Its work is done in order on a thread of its own, which exists only while there is work."""

    def __init__(self, name: str, host: str, private: bool, channel: Channel, badges: Badges) -> None:
        self.name = name
        self.host = host
        self.private = private
        self._channel = channel
        self._badges = badges
        self._shown: dict[Id, Shown] = {}
        self._sent: dict[Id, Badge] = {}
        self._lock = threading.Lock()
        self._jobs: deque[Callable[[], None]] = deque()
        self._outdated: set[Id] = set()
        self._working = False

    def show(self, url: str, content: str, seen_at: float) -> None:
        if len(self._jobs) >= MAX_WAITING_PAGES:
            raise BadInputError(f"Too many pages at once: a tab may have {MAX_WAITING_PAGES} waiting.")
        self._schedule(partial(self._read, url, content, seen_at))

    def notice(self, change: Change) -> None:
        if change.host != self.host:
            return
        with self._lock:
            concerned = self._shown.keys() if change.questions is None else self._shown.keys() & change.questions
            due = concerned and not self._outdated
            self._outdated.update(concerned)
        if due:
            self._schedule(self._refresh)

    def judge(self, question: Id, judgement: Judgement | None) -> None:
        if self.private:
            raise BadInputError("Nothing from a private window is stored, so it takes no verdicts.")
        if question not in self._shown:
            raise BadInputError(f"This tab does not show question {question}.")
        write = self._badges.judge(Verdict(self.host, question, judgement, time.time()))
        write.add_done_callback(partial(self._confirm, question))

    def close(self) -> None:
        """Pages that are waiting are still stored, but nothing is refreshed."""
        with self._lock:
            self._shown = {}
            self._outdated.clear()

    def _confirm(self, question: Id, write: Future[None]) -> None:
        error = write.exception()
        self._send("judged", question=question, problem=error and str(error))

    def _read(self, url: str, content: str, seen_at: float) -> None:
        with self._badges.reading(url, content, seen_at, private=self.private) as shown:
            found = {each.id: each for each in shown}
            with self._lock:
                if len(self._shown.keys() | found.keys()) > MAX_QUESTIONS:
                    raise BadInputError(f"A tab gets badges for up to {MAX_QUESTIONS:,} questions.")
                self._shown |= found
            for question in found:
                self._sent.pop(question, None)
            self._push(shown)
            self._send("read", questions=len(found))

    def _refresh(self) -> None:
        with self._lock:
            outdated = [each for question, each in self._shown.items() if question in self._outdated]
            self._outdated.clear()
        self._push(outdated)

    def _push(self, shown: list[Shown]) -> None:
        for batch in self._badges.batches(self.host, shown):
            if changed := [badge for badge in batch if badge != self._sent.get(badge["id"])]:
                self._sent |= {badge["id"]: badge for badge in changed}
                self._send("badges", questions=changed)

    def _send(self, kind: str, **fields: object) -> None:
        self._channel.send({"type": kind, "tab": self.name, **fields})

    def _schedule(self, job: Callable[[], None]) -> None:
        with self._lock:
            self._jobs.append(job)
            idle, self._working = not self._working, True
        if idle:
            threading.Thread(target=self._work, name="tab", daemon=True).start()

    def _work(self) -> None:
        while True:
            with self._lock:
                self._working = bool(self._jobs)
                if not self._working:
                    return
                job = self._jobs.popleft()
            try:
                with _turns:
                    job()
            except CqaError as error:
                self._fail(str(error), unrecognised=isinstance(error, UnrecognisedPageError))
            except Exception:
                log.exception("A page could not be scored.")
                self._fail("The page could not be scored. The server's output says why.")

    def _fail(self, message: str, *, unrecognised: bool = False) -> None:
        self._sent.clear()  # The error takes the badge's place, so even an unchanged one must be sent again.
        self._send("error", message=message, unrecognised=unrecognised)
