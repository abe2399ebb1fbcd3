"""Whether a new model may replace the one that serves: only if it is no worse on questions that neither had seen."""

import numpy as np

from cqa_engine.assessment import Outcome
from cqa_engine.evaluation.metrics import auc_gain
from cqa_engine.models.examples import Examples
from cqa_engine.models.model import Model, Target
from cqa_engine.models.training import Candidate
from cqa_engine.timelines import Floats

# To be worse is to lose by more than chance would explain, and by enough to matter.
STANDARD_ERRORS = 2.0
LEAST_AUC_LOSS = 0.01
LEAST_BRIER_LOSS = 0.003


def objections(candidate: Candidate, serving: Model, examples: Examples) -> list[str]:
    """Each way in which the candidate is worse, as part of a sentence."""
    rows, held_out = candidate.held_out, candidate.model.held_out
    assert held_out is not None
    forecast = serving.forecast(examples.sites[0], examples.facts[rows])
    found = []
    for outcome in Outcome:
        if outcome not in held_out.chances or outcome in serving.abstentions:
            continue
        truth, ours = examples.labels[outcome][rows], held_out.chances[outcome].astype(float)
        theirs = _out_of_sample(serving, outcome, held_out.questions, forecast.chance(Target(outcome)))
        both = ~np.isnan(truth + ours + theirs)
        gain = auc_gain(truth, ours, theirs)
        if gain is None:
            continue
        brier_loss = ((ours - truth) ** 2 - (theirs - truth) ** 2)[both]
        brier_error = brier_loss.std(ddof=1) / np.sqrt(len(brier_loss))
        where = f"on {both.sum():,} recent questions"
        if -gain[0] > max(STANDARD_ERRORS * gain[1], LEAST_AUC_LOSS):
            found.append(f"it ranks {outcome} worse {where} (ROC AUC lower by {-gain[0]:.3f})")
        # Ties at the quartiles make quality's base rate jump between periods, which is no fault of a model.
        elif outcome is not Outcome.QUALITY and brier_loss.mean() > max(
            STANDARD_ERRORS * brier_error, LEAST_BRIER_LOSS
        ):
            found.append(
                f"its chances of {outcome} are further off {where} (Brier score up by {brier_loss.mean():.3f})"
            )
    return found


def _out_of_sample(serving: Model, outcome: Outcome, questions: list[str], fresh: Floats) -> Floats:
    """For a question that the serving model learnt from, what it said in its own trial; NaN if it said nothing."""
    if serving.held_out is None:
        return fresh
    fitted = set(serving.held_out.fitted)
    said = dict(zip(serving.held_out.questions, serving.held_out.chances.get(outcome, ()), strict=False))
    return np.array(
        [said.get(id_, np.nan) if id_ in fitted else chance for id_, chance in zip(questions, fresh, strict=True)]
    )
