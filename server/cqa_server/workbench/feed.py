"""One open queue's live updates: its order, and the rows that have changed since it was last told."""

import threading
import time
from collections import defaultdict
from dataclasses import replace
from typing import Any

from flask import render_template

from cqa_engine.following.status import follow_status
from cqa_engine.moderation.filters import DEPTHS, Filters, View
from cqa_engine.moderation.ranking import Ranking, entries_for, rank
from cqa_engine.records import Id
from cqa_engine.store.database import Store
from cqa_server.changes import Change
from cqa_server.channel import Channel
from cqa_server.services import current_services
from cqa_server.workbench.rows import MAX_ROWS, Key, rendered_rows
from cqa_server.workbench.scorer import Scorer

REFRESH_SECONDS = 30  # Ages and quotas move on even when nothing arrives.
SHORTEST_PAUSE_SECONDS = 0.15
PAUSE_PER_WORK = 4  # However busy the sites, an open queue takes at most a fifth of the server's time.


def surroundings(store: Store, scorer: Scorer, view: View, filters: Filters, ranking: Ranking) -> dict[str, Any]:
    """What the queue shows around its rows."""
    sites = store.hosts()
    state = {"view": view, "filters": filters, "ranking": ranking, "sites": sites, "most_rows": MAX_ROWS}
    return {
        "sites": sites,
        "counts": {name: len(entries) for name, entries in ranking.views.items()},
        "unscored": ranking.unscored,
        "empty": render_template("workbench/empty.html", deepest=max(DEPTHS), **state),
        "footer": render_template(
            "workbench/footer.html", scoring=scorer.progress, following=follow_status(store), **state
        ),
    }


class Feed:
    def __init__(self, channel: Channel, scorer: Scorer, view: View, filters: Filters) -> None:
        self._channel, self._scorer, self._view, self._filters = channel, scorer, view, filters
        self._services = current_services()
        self._sent: dict[Key, int] = {}  # The hash of each row as last sent.
        self._listed: set[Key] = set()
        self._touched: set[Key] = set()
        self._lock = threading.Lock()
        self._wake = threading.Event()
        self._closed = False

    def run(self) -> None:
        """Until `close`."""
        with self._services.changes.subscription(self._notice), self._scorer.advanced.subscription(self._rescored):
            self._scorer.want(self._filters)
            while not self._closed:
                started = time.thread_time()
                self._channel.send(self._update())
                time.sleep(max(SHORTEST_PAUSE_SECONDS, PAUSE_PER_WORK * (time.thread_time() - started)))
                if not self._wake.wait(REFRESH_SECONDS) and self._scorer.progress.problem:
                    self._scorer.want(self._filters)
                self._wake.clear()

    def close(self) -> None:
        self._closed = True
        self._wake.set()

    def _notice(self, change: Change) -> None:
        with self._lock:
            self._touched.update((change.host, question) for question in change.questions or ())
        if self._filters.site in ("", change.host):
            self._scorer.want(replace(self._filters, site=change.host))
        self._wake.set()

    def _rescored(self, _: Change) -> None:
        self._wake.set()

    def _update(self) -> dict[str, Any]:
        with self._lock:
            touched, self._touched = self._touched, set()
        with self._services.store() as store:
            ranking = rank(store, self._filters, time.time())
            rows = rendered_rows(self._view, ranking.views[self._view][:MAX_ROWS])
            order = list(rows)
            # A row that has left the view may still be on screen, where it must say what became of it.
            departed: dict[str, list[Id]] = defaultdict(list)
            for site, question in self._listed.union(touched.intersection(self._sent)).difference(order):
                departed[site].append(question)
            for site, ids in departed.items():
                rows |= rendered_rows(self._view, entries_for(store, site, ids))
            around = surroundings(store, self._scorer, self._view, self._filters, ranking)
        # The page may have dropped a departed row, so one that returns is always sent.
        changed = {key: row for key, row in rows.items() if key not in self._listed or self._sent[key] != hash(row)}
        self._sent.update((key, hash(row)) for key, row in changed.items())
        self._listed = set(order)
        return {
            "type": "queue",
            "order": [f"{site}/{question}" for site, question in order],
            "rows": {f"{site}/{question}": row for (site, question), row in changed.items()},
            **around,
        }
