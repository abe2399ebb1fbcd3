"""Asker Satisfaction Prediction, after section 3 of Liu et al. (2008): its groups of features and its classifiers.

The served model learns satisfaction from every group: those known at posting in its first step (the paper's online
setting), and the others in a second step as the thread grows (its offline setting).
"""

from collections.abc import Iterable
from typing import Any

# Table 1, as prefixes of our features' names.
ONLINE = {
    "question": (
        "title_words",
        "title_wh_type",
        "title_divergence",
        "title_punctuation",
        "title_typos",
        "title_spaces",
        "body_words",
        "body_divergence",
        "body_punctuation",
        "body_typos",
        "body_spaces",
        "time_hour",
        "record_rating",
        "record_last_rating",
    ),
    "asker history": (
        "record_resolved",
        "record_answers_received",
        "record_answers_each",
        "member_minutes",
        "record_answer_ratio",
    ),
    "category": (
        "topic_accept_delay",
        "topic_answers",
        "topic_satisfied",
        "topic_best_score",
        "topic_questions_hourly",
    ),
}
OFFLINE = {
    "question": (
        "thread_answers",
        "thread_score",
        "thread_comments",
        "answers_up_",
        "answers_down_",
        "answers_top_score",
        "answers_top_overlap",
    ),
    "question-answer": (
        "answers_top_words",
        "answers_top_hours",
        "answers_divergence",
        "answers_punctuation",
        "answers_typos",
        "answers_spaces",
    ),
    "answerer history": ("answerers_",),
}
GROUPS = list(dict.fromkeys([*ONLINE, *OFFLINE]))
MOST_FREQUENT_TERMS = 1000


def paper_features(names: Iterable[str], *, offline: bool, without: str | None = None) -> list[str]:
    """Those of the names that are in Table 1."""
    tables = [ONLINE, OFFLINE] if offline else [ONLINE]
    prefixes = tuple(prefix for table in tables for group in table if group != without for prefix in table[group])
    return [name for name in names if name.startswith(prefixes)]


def live_features(names: Iterable[str]) -> list[str]:
    """The served second step's features: the paper's offline ones, and ours on the thread and its asker."""
    paper = (prefix for prefixes in OFFLINE.values() for prefix in prefixes)
    prefixes = (
        *paper,
        "thread_",
        "answers_",
        "presence_",
        "record_accept_",
        "record_questions",
        "member_",
        "crowd_account_",
    )
    return [name for name in names if name.startswith(prefixes)]


def classifiers(rows: int) -> dict[str, Any]:
    """Section 3.2, with scikit-learn standing in for Weka: an entropy tree for C4.5, and a linear SVM for SMO."""
    from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
    from sklearn.naive_bayes import GaussianNB
    from sklearn.svm import LinearSVC
    from sklearn.tree import DecisionTreeClassifier

    return {
        "ASP_SVM": LinearSVC(C=0.1, dual=False),
        "ASP_C4.5": DecisionTreeClassifier(criterion="entropy", min_samples_leaf=max(20, rows // 100), random_state=0),
        "ASP_RandomForest": RandomForestClassifier(100, n_jobs=-1, random_state=0),
        "ASP_Boosting": AdaBoostClassifier(random_state=0),
        "ASP_NB": GaussianNB(),
    }
