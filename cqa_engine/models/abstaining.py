"""When a site gives no signal for an outcome, and the product says so instead of a number."""

import numpy as np

from cqa_engine.assessment import Outcome
from cqa_engine.features.climate import WINDOW
from cqa_engine.features.columns import Columns
from cqa_engine.models.examples import Examples
from cqa_engine.models.labels import is_silent
from cqa_engine.records import Question

NO_SOLUTIONS = "Askers on this site do not mark solutions, so their satisfaction cannot be predicted."
NO_SOLUTIONS_IN_TOPIC = "Askers in this category do not mark solutions."
NOT_A_QUESTION = "This is a discussion: no reply can be accepted."
NO_TROUBLE = (
    "This site's history shows no closed, removed or down-voted questions, so trouble cannot be predicted. "
    "Verdicts will teach it."
)
FEWEST_TO_MISS_TROUBLE = 150
FEWEST_TROUBLED = 3


def _shows_no_trouble(total: float, count: float) -> bool:
    return count >= FEWEST_TO_MISS_TROUBLE and total < min(FEWEST_TROUBLED, 0.005 * count)


def for_question(question: Question, silent_topics: list[str]) -> dict[str, str]:
    if not question.can_accept:
        return {Outcome.SATISFIED: NOT_A_QUESTION}
    return {Outcome.SATISFIED: NO_SOLUTIONS_IN_TOPIC} if question.tags and question.tags[0] in silent_topics else {}


def for_climate(climate: Columns) -> dict[str, str]:
    """For a site without a model of its own, from one row of climate features."""
    abstentions: dict[str, str] = {}
    if is_silent(climate["climate_satisfied_total"], climate["climate_satisfied_count"])[0]:
        abstentions[Outcome.SATISFIED] = NO_SOLUTIONS
    if _shows_no_trouble(climate["climate_trouble_total"][0], climate["climate_trouble_count"][0]):
        abstentions[Outcome.TROUBLE] = NO_TROUBLE
    return abstentions


def for_examples(examples: Examples) -> dict[str, str]:
    abstentions: dict[str, str] = {}
    if examples.fair.any() and np.isnan(examples.labels["satisfied"][examples.fair][-WINDOW:]).all():
        abstentions[Outcome.SATISFIED] = NO_SOLUTIONS
    trouble = examples.labels["trouble"][examples.labelled][-10 * WINDOW :]
    if _shows_no_trouble(trouble.sum(), len(trouble)):
        abstentions[Outcome.TROUBLE] = NO_TROUBLE
    return abstentions
