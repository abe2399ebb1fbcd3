"""When a question came, and how new its asker is beside the people who asked just before."""

from collections.abc import Sequence

import numpy as np

from cqa_engine.features.asker import posting_moments
from cqa_engine.features.columns import Columns, ratio
from cqa_engine.features.ledger import Ledger
from cqa_engine.records import DAY, HOUR, Id, Thread
from cqa_engine.store.database import Store
from cqa_engine.store.surroundings import arrivals_before
from cqa_engine.timelines import Floats

CROWD = 50
FEWEST = 10
# If the last stored question is older than this, the newest accounts are not among the crowd.
STALE = 14 * DAY
THURSDAY = 3  # The first day of Unix time.


def crowd_features(store: Store, site: int | None, ledger: Ledger, threads: Sequence[Thread]) -> Columns:
    moments = posting_moments(threads)
    arrivals = arrivals_before(store, site, moments, CROWD)
    times = np.array([arrival.created for arrival in arrivals])
    places = np.searchsorted(times, moments)[:, None] + np.arange(CROWD)

    def crowd(values: Sequence[float | None] | Floats) -> Floats:
        return np.append(np.full(CROWD, np.nan), np.array(values, float))[places]

    asked = crowd(times)
    fresh = moments - asked[:, -1] <= STALE
    askers = [thread.question.asker for thread in threads]
    user_rank, user_gap = _seniority(_numbers(askers), crowd(_numbers([arrival.asker for arrival in arrivals])))
    account_rank, account_gap = _seniority(
        ledger.signed_up(askers)[1], crowd([arrival.account for arrival in arrivals])
    )
    seniority = {"user_rank": user_rank, "user_gap": user_gap, "account_rank": account_rank, "account_gap": account_gap}
    dated = np.where([thread.question.created is None for thread in threads], np.nan, moments)
    # Against the crowd's own pace, so that a site's growth does not pass for a busy hour.
    load = ratio(moments - asked[:, 0], moments - asked[:, -5]) * 5 / CROWD
    return {
        **{f"crowd_{name}": np.where(fresh, values, np.nan) for name, values in seniority.items()},
        "recent_load": np.where(ledger.is_complete(moments), load, np.nan),
        "time_hour": dated % DAY // HOUR,
        "time_weekday": (dated // DAY + THURSDAY) % 7,
    }


def _numbers(users: Sequence[Id | None]) -> Floats:
    return np.array([user if isinstance(user, int) else np.nan for user in users], float)


def _seniority(own: Floats, crowd: Floats) -> tuple[Floats, Floats]:
    """Ids grow with each sign-up: the share of the crowd that is newer, and the thousandths of ids issued since."""
    size = (~np.isnan(crowd)).sum(axis=1)
    told = (size >= FEWEST) & ~np.isnan(own)
    newest = np.fmax.reduce(crowd, axis=1)
    rank, gap = ratio((crowd > own[:, None]).sum(axis=1), size), 1000 * ratio(newest - own, np.fmax(newest, own))
    return np.where(told, rank, np.nan), np.where(told, gap, np.nan)
