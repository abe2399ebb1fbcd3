"""Applying a model to threads: the one way from a store to a forecast, for badge, queue and backtest alike."""

from collections import OrderedDict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from threading import Lock

import numpy as np

from cqa_engine.features.climate import Tally, climate_features, tally
from cqa_engine.features.columns import Columns
from cqa_engine.features.encoder import Encoder
from cqa_engine.features.facts import FactFinder, Facts
from cqa_engine.features.ledger import Ledger
from cqa_engine.features.thread import participants, thread_features
from cqa_engine.models import abstaining
from cqa_engine.models.model import Forecast, Model
from cqa_engine.outcomes import load_outcomes
from cqa_engine.records import Id, Thread
from cqa_engine.store.database import Store
from cqa_engine.store.history import load_history
from cqa_engine.store.readings import Readings
from cqa_engine.store.surroundings import sighting_stamp
from cqa_engine.store.training import trains_on_followed

MOST_TALLIES = 1024


class Tallies:
    """Remembers how windows of settled questions fared, as every new question starts from the same one."""

    def __init__(self) -> None:
        self._known: OrderedDict[int, Tally] = OrderedDict()
        self._lock = Lock()

    def of(self, store: Store, site: int | None, window: Sequence[Id]) -> Tally:
        followed = trains_on_followed(store, site)
        key = hash((site, followed, window, sighting_stamp(store, site, window)))
        with self._lock:
            if key not in self._known:
                self._known[key] = tally(load_outcomes(store, site, window, with_followed=followed))
                if len(self._known) > MOST_TALLIES:
                    self._known.popitem(last=False)
            return self._known[key]


@dataclass(frozen=True)
class Outlook:
    facts: Facts
    threads: Columns
    forecast: Forecast
    abstentions: list[dict[str, str]]


def outlook(
    model: Model, host: str, threads: Sequence[Thread], readings: Readings, encoder: Encoder | None, tallies: Tallies
) -> Outlook:
    """As of each question's posting, and of the moment when its thread was seen."""
    store, site = readings.store, readings.site
    tally_of = partial(tallies.of, store, site)
    seen_at = np.array([thread.seen_at for thread in threads])
    with store.snapshot():
        ledger = Ledger(store, site, load_history(store, site, users=participants(threads)))
    facts = FactFinder(readings, encoder, ledger, tally_of).facts(threads)
    grown = thread_features(ledger, threads, seen_at)
    site_wide = model.abstentions
    if model.card.site is None:
        site_wide = abstaining.for_climate(climate_features(store, site, seen_at.max(keepdims=True), tally_of))
    abstentions = [site_wide | abstaining.for_question(thread.question, model.silent_topics) for thread in threads]
    return Outlook(facts, grown, model.forecast(host, facts).with_threads(grown), abstentions)
