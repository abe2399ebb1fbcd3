"""Why a prediction is what it is: the features that really moved it, where their evidence agrees."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cache

from cqa_engine.assessment import Outcome, Reason
from cqa_engine.models.cues import CUES, Cue, Remark, Values

MOST_REASONS = 3
# In log-odds: about two percentage points at even chances.
LEAST_WEIGHT = 0.07
# Every reader of the text takes its score from the earlier questions that are worded or meant alike.
RESEMBLANCE = ("words_", "meaning_", "near_", "mrlp")
TOPIC = ("topic_",)
FARED = {
    (Outcome.QUALITY, True): "were well received",
    (Outcome.QUALITY, False): "drew little response",
    (Outcome.SATISFIED, True): "got an accepted answer",
    (Outcome.SATISFIED, False): "got no accepted answer",
    (Outcome.TROUBLE, True): "were seldom closed or down-voted",
    (Outcome.TROUBLE, False): "were closed or down-voted",
}
TOPIC_COLUMN = {Outcome.QUALITY: "topic_level", Outcome.SATISFIED: "topic_satisfied", Outcome.TROUBLE: "topic_trouble"}


@cache
def _cue_of(feature: str) -> Cue | tuple[str, ...] | None:
    for group in (RESEMBLANCE, TOPIC):
        if feature.startswith(group):
            return group
    return next((cue for cue in CUES if feature.startswith(cue.features)), None)


def reasons_for(
    outcome: Outcome, contributions: Mapping[str, float], values: Values, *, raised: bool, own_history: bool
) -> list[Reason]:
    """The strongest pushes in the way that the prediction leans: up if `raised` above the usual, else down."""
    weights: dict[Cue | tuple[str, ...] | None, float] = defaultdict(float)
    for feature, contribution in contributions.items():
        weights[_cue_of(feature)] += contribution
    favourable = raised != (outcome is Outcome.TROUBLE)
    reasons = []
    for cue, weight in sorted(weights.items(), key=lambda item: -abs(item[1])):
        if cue is None or (weight > 0) != raised or abs(weight) < LEAST_WEIGHT:
            continue
        if isinstance(cue, Cue):
            code, remark = cue.code, cue.remark(values)
        elif cue is TOPIC:
            code, remark = "topic", _topic(outcome, values)
        else:
            code, remark = "resemblance", _resemblance(outcome, values, favourable, own_history)
        if remark and remark.favourable == favourable:
            reasons.append(Reason(code, remark.text, round(weight, 3), remark.advice))
    return reasons[:MOST_REASONS]


def _resemblance(outcome: Outcome, values: Values, favourable: bool, own_history: bool) -> Remark:
    text = f"resembles questions that {FARED[outcome, favourable]} {'here' if own_history else 'elsewhere'}"
    if outcome is Outcome.TROUBLE and not favourable:
        advice = "Please check in the help pages that this is on topic here, and search for earlier questions on it."
        return Remark(text, False, advice)
    return Remark(text, favourable)


def _topic(outcome: Outcome, values: Values) -> Remark | None:
    excess = values[TOPIC_COLUMN[outcome]]
    if not abs(excess) >= 0.02:
        return None
    favourable = (excess > 0) != (outcome is Outcome.TROUBLE)
    return Remark(f"questions on this topic fare {'better' if favourable else 'worse'} than most here", favourable)
