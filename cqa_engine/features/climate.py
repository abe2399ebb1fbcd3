"""How a site's questions have fared lately. Predictions start from these rates, so they follow a site as it drifts."""

from collections.abc import Callable, Sequence

import numpy as np

from cqa_engine.features.columns import Columns, columns_of
from cqa_engine.history import HORIZON
from cqa_engine.outcomes import Outcomes
from cqa_engine.records import DAY, Id
from cqa_engine.store.database import Store
from cqa_engine.store.surroundings import arrivals_before
from cqa_engine.timelines import Floats

WINDOW = 500
# Rates move in steps, so that the questions of one fortnight share the work.
STEP = 14 * DAY
# Quality is a rank among contemporaries, so its rate cannot drift.
TARGETS = ("satisfied", "trouble")
NAMES = [f"climate_{target}_{part}" for target in TARGETS for part in ("total", "count")]

Tally = tuple[float, ...]


def tally(outcomes: Outcomes) -> Tally:
    fair = outcomes[outcomes.fair]
    values = (fair.satisfied, fair.trouble)
    return tuple(float(part) for column in values for part in (np.nansum(column), (~np.isnan(column)).sum()))


def climate_features(
    store: Store, site: int | None, moments: Floats, tally_of: Callable[[Sequence[Id]], Tally]
) -> Columns:
    """Totals and counts over the last questions that had settled by each moment."""
    cuts, cut_of_moment = np.unique(moments // STEP * STEP - HORIZON, return_inverse=True)
    arrivals = arrivals_before(store, site, cuts, WINDOW)
    ids = [arrival.question for arrival in arrivals]
    ends = np.searchsorted([arrival.created for arrival in arrivals], cuts)
    tallies = np.array([tally_of(tuple(ids[max(0, end - WINDOW) : end])) for end in ends])
    return columns_of(NAMES, tallies[cut_of_moment])
