"""What the models say about one question. Entrances show this and hold no scoring logic."""

from dataclasses import dataclass
from enum import StrEnum

from cqa_engine.records import Id


class Outcome(StrEnum):
    QUALITY = "quality"
    SATISFIED = "satisfied"
    TROUBLE = "trouble"


class Attention(StrEnum):
    LIKELY = "likely"
    MAYBE = "maybe"


@dataclass(frozen=True)
class Reason:
    code: str
    text: str  # In a moderator's words, with the evidence.
    weight: float  # What it adds to the outcome's log-odds.
    advice: str | None = None  # A polite sentence for the asker, where they can mend it.


@dataclass(frozen=True)
class Assessment:
    """Probabilities are None where the product abstains, and `abstentions` then says why."""

    question: Id
    model: str  # Changes with every retrain.
    site_share: float  # The weight of the site's own model: 0 is the starter alone.
    quality: float | None  # Of being well received: level 3 or 4 of Li et al.
    quality_mrlp: float | None
    satisfied: float | None  # As of posting, like quality and trouble.
    trouble: float | None
    satisfied_live: float | None  # Given the thread as it stands; None once an answer is accepted.
    solved: float | None  # Whether a satisfying answer seems to be there, however old the thread.
    expected_up_votes: float
    attention: Attention | None
    first_time_asker: bool | None
    reasons: dict[Outcome, list[Reason]]  # Up to three each, strongest first. Satisfaction's explain the live figure.
    abstentions: dict[Outcome, str]
    rests_on: list[str]  # Such as "title", "body", "the asker's record".
    lacks: list[str]  # What the prediction had to do without, in the same words.

    @property
    def main_reasons(self) -> list[Reason]:
        """Up to three: why it needs attention, or else the strongest for each outcome, no kind twice."""
        if self.attention and self.reasons.get(Outcome.TROUBLE):
            return self.reasons[Outcome.TROUBLE]
        leading: dict[str, Reason] = {}
        for reasons in self.reasons.values():
            if fresh := [reason for reason in reasons if reason.code not in leading]:
                leading[fresh[0].code] = fresh[0]
        return list(leading.values())
