"""Reading what was going on at a site around some moments."""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from cqa_engine.records import Id
from cqa_engine.store.database import Store
from cqa_engine.store.history import LISTED, rows_for
from cqa_engine.timelines import Floats


class Arrival(NamedTuple):
    created: float
    question: Id
    asker: Id | None
    account: int | None


def arrivals_before(store: Store, site: int | None, moments: Floats, count: int) -> list[Arrival]:
    """In order of time, at least the last `count` questions before each moment."""
    pending = np.unique(moments)
    found: dict[Id, Arrival] = {}
    while len(pending):
        # Moments that lie close together share one query.
        limit = count + 2 * (len(pending) - 1)
        page = store.rows(
            """SELECT questions.created, questions.id, asker, account
               FROM questions LEFT JOIN users ON users.site = questions.site AND users.id = asker
               WHERE questions.site = ? AND questions.created < ?
               ORDER BY questions.created DESC, questions.id DESC LIMIT ?""",
            [site, pending[-1], limit],
        )
        found.update((row[1], Arrival._make(row)) for row in page)
        if len(page) < limit:
            break
        pending = pending[pending <= page[-count][0]]
    return list(reversed(found.values()))


def covered_periods(store: Store, site: int | None) -> list[tuple[float, float]]:
    """The periods of which every post is stored, joined where they touch."""
    periods: list[tuple[float, float]] = []
    for since, until in store.rows("SELECT since, until FROM coverage WHERE site = ? ORDER BY since", [site]):
        if periods and since <= periods[-1][1]:
            periods[-1] = (periods[-1][0], max(until, periods[-1][1]))
        else:
            periods.append((since, until))
    return periods


def sign_ups(store: Store, site: int | None, users: Collection[Id]) -> dict[Id | None, tuple[float | None, int | None]]:
    """When each user joined, and their network account."""
    sql = f"SELECT id, created, account FROM users WHERE site = :site AND id IN {LISTED}"
    return {user: (created, account) for user, created, account in rows_for(store, sql, site, users)}
