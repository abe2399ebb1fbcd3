"""How each topic's questions have fared: the category features of Liu et al."""

from dataclasses import dataclass

import numpy as np

from cqa_engine.features.columns import Columns, columns_of, matrix
from cqa_engine.features.facts import Facts
from cqa_engine.records import HOUR

AVERAGED = ["satisfied", "trouble", "level", "answers", "best_score", "accept_delay"]
COLUMNS = [*(f"topic_{label}" for label in AVERAGED), "topic_questions_hourly", "topic_answers_hourly"]
# A topic's averages lean on the site's as if it had this many more questions, which pools the rare ones.
PRIOR_QUESTIONS = 20
FEWEST = 3


@dataclass(frozen=True)
class TopicTable:
    rows: dict[str, list[float]]  # Averages are differences from the site's. The topic "" stands for the rare ones.

    @classmethod
    def fit(cls, facts: Facts, labels: Columns) -> "TopicTable":
        names, topic, sizes = np.unique(facts.topics, return_inverse=True, return_counts=True)
        averages = []
        for values in matrix(labels, AVERAGED).T:
            known = ~np.isnan(values)
            excess = np.where(known, values - values[known].sum() / max(known.sum(), 1), 0)
            averages.append(np.bincount(topic, excess) / (np.bincount(topic, known) + PRIOR_QUESTIONS))
        hours = max(float(np.ptp(facts.created)) / HOUR, 1)
        answers = np.bincount(topic, np.expm1(np.nan_to_num(labels["answers"])))
        table = np.array([*averages, sizes / hours, answers / hours]).T.round(6).tolist()
        rows = {name: row for name, row, size in zip(names, table, sizes, strict=True) if name and size >= FEWEST}
        return cls(rows | {"": [0.0] * len(COLUMNS)} if rows else {})

    def read(self, facts: Facts) -> Columns:
        unknown = [np.nan] * len(COLUMNS)
        rare = self.rows.get("", unknown)
        return columns_of(COLUMNS, [self.rows.get(topic, rare) if topic else unknown for topic in facts.topics])
