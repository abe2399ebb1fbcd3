"""The thread that makes each followed site's requests as they fall due."""

import logging
import threading
import time
from collections.abc import Callable, Collection
from dataclasses import replace
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

from cqa_engine.errors import CqaError, StoreError
from cqa_engine.home import Home
from cqa_engine.records import DAY, HOUR, Id
from cqa_engine.store.database import Store
from cqa_engine.store.follows import Follow, Standing, follows, load_budget, save_budget, save_standing

if TYPE_CHECKING:
    from cqa_engine.following.feed import Feed, Job

# How soon a follow added by another process is noticed.
WAKE_SECONDS = 2.0
FIRST_RETRY, LONGEST_RETRY = 60.0, HOUR / 2

log = logging.getLogger(__name__)

OnChange = Callable[[str, Collection[Id]], None]


class Follower(threading.Thread):
    """Calls on_change(host, question ids), on its own thread, after it has stored news of those questions."""

    def __init__(self, home: Home, on_change: OnChange) -> None:
        super().__init__(name="follower", daemon=True)
        self._home = home
        self._on_change = on_change
        self._stopping = threading.Event()

    def stop(self) -> None:
        self._stopping.set()

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                # Two servers on one home would spend the quota twice.
                with FileLock(self._home.file("follow.lock"), timeout=0), Store(self._home) as store:
                    self._follow(Rounds(store, self._on_change))
            except Timeout:
                self._stopping.wait(WAKE_SECONDS)
            except Exception:
                log.exception("Following is paused for a minute")
                self._stopping.wait(FIRST_RETRY)

    def _follow(self, rounds: "Rounds") -> None:
        try:
            while not self._stopping.wait(min(rounds.work() - time.time(), WAKE_SECONDS)):
                pass
        finally:
            rounds.close()


class Rounds:
    """The follower's work, a request at a time."""

    def __init__(self, store: Store, on_change: OnChange, clock: Callable[[], float] = time.time) -> None:
        self._store = store
        self._on_change = on_change
        self._clock = clock
        self._feeds: dict[str, Feed] = {}
        self._last_served: dict[str, float] = {}
        self._rested_at: dict[str, float] = {}  # By API.

    def work(self) -> float:
        """Makes at most one request, and returns when to call again."""
        now = self._clock()
        followed = {host: pair for host, pair in follows(self._store).items() if pair[0].active}
        for host, feed in list(self._feeds.items()):
            if host not in followed or followed[host][0] != feed.follow:
                self._feeds.pop(host).client.close()

        wake = now + DAY
        for host in sorted(followed, key=lambda host: self._last_served.get(host, 0)):
            follow, standing = followed[host]
            feed = self._feed(follow, standing)
            feed.budget = load_budget(self._store, follow.api)
            job = feed.next_job(now)
            due = max(job.due, standing.retry_at, feed.budget.ready_at, self._rested_at.get(follow.api, 0))
            if due <= now:
                self._serve(feed, job, standing, now)
                return now
            wake = min(wake, due)
        return wake

    def close(self) -> None:
        for feed in self._feeds.values():
            feed.client.close()

    def _feed(self, follow: Follow, standing: Standing) -> "Feed":
        if follow.host not in self._feeds:
            from cqa_engine.sources.feeds import FEEDS

            self._feeds[follow.host] = FEEDS[follow.platform](self._store, follow, standing.position, self._clock)
        return self._feeds[follow.host]

    def _serve(self, feed: "Feed", job: "Job", standing: Standing, now: float) -> None:
        from cqa_engine.following.feed import UnfollowedError

        follow = feed.follow
        self._last_served[follow.host] = now
        feed.budget = feed.budget.after_request(now)
        save_budget(self._store, follow.api, feed.budget)
        try:
            feed.run(job, now)
            checked_at = now if job.is_news else standing.checked_at
            standing = replace(standing, checked_at=checked_at, failures=0, problem=None)
        except UnfollowedError:
            return
        except StoreError:
            raise
        except CqaError as error:
            standing = _after_failure(standing, follow, error, self._clock())
        finally:
            self._rested_at[follow.api] = self._clock() + feed.request_gap
            save_budget(self._store, follow.api, feed.budget)
        standing = replace(standing, position=feed.position.to_json(), backfilled=feed.backfilled)
        save_standing(self._store, follow.host, standing)
        if changed := frozenset(feed.changed):
            feed.changed.clear()
            self._on_change(follow.host, changed)


def _after_failure(standing: Standing, follow: Follow, error: CqaError, now: float) -> Standing:
    """A site's error message may quote the key that it was sent."""
    wait = min(FIRST_RETRY * 2 ** min(standing.failures, 10), LONGEST_RETRY)
    problem = str(error).replace(follow.key, "…") if follow.key else str(error)
    return replace(standing, failures=standing.failures + 1, retry_at=now + wait, problem=problem[:400])
