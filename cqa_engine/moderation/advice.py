"""What an asker could do, drawn from the reasons that count against their question."""

from cqa_engine.assessment import Assessment, Outcome, Reason
from cqa_engine.moderation.filters import View

MOST_POINTS = 2  # A longer comment reads as a telling-off.
ASK_TO_ACCEPT = (
    "If one of the answers solved your problem, please consider accepting it, so that others can find it. "
    "If not, could you say what is still missing?"
)
ASK_FOR_DETAIL = "Could you add what you have found or tried so far, and what a good answer would tell you?"
ASK_FOR_NEWS = "If you have learnt more since asking, an edit or an answer of your own would help the next reader."


def mendable_reasons(assessment: Assessment) -> list[Reason]:
    """Reasons that harm the question and that its asker can mend, worst first, one for each piece of advice."""
    harms = [
        (reason.weight if outcome == Outcome.TROUBLE else -reason.weight, reason)
        for outcome, reasons in assessment.reasons.items()
        for reason in reasons
    ]
    by_advice: dict[str, Reason] = {}
    for harm, reason in sorted(harms, key=lambda pair: -pair[0]):
        if harm > 0 and reason.advice:
            by_advice.setdefault(reason.advice, reason)
    return list(by_advice.values())


def suggested_comment(assessment: Assessment, view: View) -> str:
    if view == View.SOLVED:
        return ASK_TO_ACCEPT
    points = [reason.advice for reason in mendable_reasons(assessment) if reason.advice][:MOST_POINTS]
    greeting = "Welcome, and thanks for your question." if assessment.first_time_asker else "Thanks for your question."
    # Nothing suggests that a question without a fault or a mark lacks effort.
    return " ".join([greeting, *(points or [ASK_FOR_DETAIL if assessment.attention else ASK_FOR_NEWS])])
