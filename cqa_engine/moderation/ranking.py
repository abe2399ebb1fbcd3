"""The queue's views, ranked from stored predictions. Nothing is assessed here, so it is quick."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cqa_engine.moderation.filters import Filters, View
from cqa_engine.records import Id, Judgement
from cqa_engine.store.database import Store
from cqa_engine.store.predictions import Prediction, counted_question, stored_predictions
from cqa_engine.store.threads import latest_threads
from cqa_engine.store.verdicts import standing_verdicts


class Entry(NamedTuple):
    site: str
    prediction: Prediction
    verdict: Judgement | None


@dataclass(frozen=True)
class Ranking:
    views: dict[View, list[Entry]]
    open_questions: int  # That pass the filters.
    unscored: int  # Of those, the ones that no view can show yet.


def priority(view: View, entry: Entry) -> float | None:
    """Higher comes first. None where the question does not belong in the view."""
    question, assessment = entry.prediction.question, entry.prediction.assessment
    if (view == View.JUDGED) != (entry.verdict is not None):
        return None
    match view:
        case View.ATTENTION:
            # Many forums close nothing, so trouble has no forecast there. Their weakest questions come next.
            return -(assessment.quality or 0) if assessment.trouble is None else assessment.trouble
        case View.ANSWER:
            # A discussion awaits no solution, so any reply will do.
            if (entry.prediction.best_answer_score or 0) > 0 or (question.answer_count and not question.can_accept):
                return None
            return assessment.expected_up_votes * (1 - (assessment.satisfied_live or 0))
        case View.SOLVED:
            return assessment.solved or None
        case View.JUDGED:
            return question.created or 0


def rank(store: Store, filters: Filters, now: float) -> Ranking:
    entries: list[Entry] = []
    open_questions = unscored = 0
    with store.snapshot():
        for host in filters.hosts(store):
            ids = filters.questions(store, host, now)
            predictions = stored_predictions(store, host, ids)
            verdicts = standing_verdicts(store, host, ids)
            entries += [Entry(host, predictions[id_], verdicts.get(id_)) for id_ in ids if id_ in predictions]
            open_questions += len(ids)
            unscored += len(ids) - len(predictions)
    return Ranking({view: _ranked(view, entries) for view in View}, open_questions, unscored)


def _ranked(view: View, entries: list[Entry]) -> list[Entry]:
    belonging = [(value, entry) for entry in entries if (value := priority(view, entry)) is not None]
    return [entry for _, entry in sorted(belonging, key=lambda pair: -pair[0])]


def entries_for(store: Store, host: str, ids: Sequence[Id]) -> list[Entry]:
    """Scored questions as they stand now, whether or not they still belong in a view."""
    predictions, verdicts = stored_predictions(store, host, ids), standing_verdicts(store, host, ids)
    return [
        Entry(host, predictions[question.id]._replace(question=question), verdicts.get(question.id))
        for question in map(counted_question, latest_threads(store, host, list(predictions)))
    ]
