"""Queue rows as HTML. The page and its live updates both come from here."""

from collections.abc import Iterable

from flask import get_template_attribute
from markupsafe import Markup

from cqa_engine.assessment import Assessment, Outcome, Reason
from cqa_engine.moderation.filters import View
from cqa_engine.moderation.ranking import Entry
from cqa_engine.records import Id, Thread
from cqa_server.wording import marks, percent

MAX_ROWS = 1000

Key = tuple[str, Id]


def rendered_rows(view: View, entries: Iterable[Entry]) -> dict[Key, Markup]:
    row = get_template_attribute("workbench/row.html", "row")
    rendered = {}
    for site, prediction, verdict in entries:
        question, assessment = prediction.question, prediction.assessment
        rendered[site, question.id] = row(
            site=site,
            question=question,
            verdict=verdict,
            figure=_figure(view, assessment),
            marks=marks(Thread(question, prediction.seen_at), assessment, verdict),
            reasons=_reasons(view, assessment),
        )
    return rendered


def _figure(view: View, assessment: Assessment) -> tuple[str, str]:
    """What the view ranks by, and its unit."""
    if view == View.ANSWER:
        return f"{assessment.expected_up_votes:.1f}", "up-votes"
    chance, unit = (assessment.solved, "solved") if view == View.SOLVED else (assessment.trouble, "trouble")
    return "–" if chance is None else percent(chance), unit


def _reasons(view: View, assessment: Assessment) -> list[Reason]:
    outcome = {View.ATTENTION: Outcome.TROUBLE, View.SOLVED: Outcome.SATISFIED}.get(view)
    return (assessment.reasons.get(outcome) if outcome else None) or assessment.main_reasons
