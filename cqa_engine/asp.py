"""Asker Satisfaction Prediction, after section 3 of Liu et al. (2008): its groups of features and its classifiers.

The served model learns satisfaction from every group: those known at posting in its first step (the paper's online
setting), and the others in a second step as the thread grows (its offline setting).
"""

from collections.abc import Iterable
from typing import Any

# Table 1, as prefixes of our features' names, with what each holds.
ONLINE = {
    "question": {
        "title_words": "Words in the title",
        "title_wh_type": "The title’s opening wh-word",
        "title_divergence": "The title’s divergence from general English",
        "title_punctuation": "Punctuation density of the title",
        "title_typos": "Typo density of the title",
        "title_spaces": "Space density of the title",
        "body_words": "Words in the body",
        "body_divergence": "The body’s divergence from general English",
        "body_punctuation": "Punctuation density of the body",
        "body_typos": "Typo density of the body",
        "body_spaces": "Space density of the body",
        "time_hour": "Hour of posting",
        "record_rating": "The asker’s past rate of accepting",
        "record_last_rating": "Whether the asker accepted last time",
    },
    "asker history": {
        "record_resolved": "Questions the asker had resolved",
        "record_answers_received": "Answers the asker had received",
        "record_answers_each": "The asker’s answers received per question",
        "member_minutes": "Time since the asker joined",
        "record_answer_ratio": "The asker’s answers given per question",
    },
    "category": {
        "topic_accept_delay": "The topic’s time to accept",
        "topic_answers": "The topic’s answers per question",
        "topic_satisfied": "The topic’s rate of satisfaction",
        "topic_best_score": "The topic’s score of best answers",
        "topic_questions_hourly": "The topic’s questions per hour",
        "topic_answers_hourly": "The topic’s answers per hour",
    },
}
OFFLINE = {
    "question": {
        "thread_answers": "Answers so far",
        "thread_score": "The question’s score",
        "thread_comments": "Others’ comments on the question",
        "answers_up_": "Positive scores of the answers",
        "answers_down_": "Negative scores of the answers",
        "answers_top_score": "The top answer’s score",
        "answers_top_overlap": "Title words that the top answer shares",
    },
    "question-answer": {
        "answers_top_words": "Words in the top answer",
        "answers_top_hours": "Hours until the top answer",
        "answers_divergence": "The answers’ divergence from general English",
        "answers_punctuation": "Punctuation density of the answers",
        "answers_typos": "Typo density of the answers",
        "answers_spaces": "Space density of the answers",
    },
    "answerer history": {
        "answerers_": "The answerers’ average record",
        "answerers_reputed_": "The most reputed answerer’s record",
        "answerers_voted_": "The top answer’s author’s record",
    },
}
GROUPS = list(dict.fromkeys([*ONLINE, *OFFLINE]))
MOST_FREQUENT_TERMS = 1000


def paper_features(names: Iterable[str], *, offline: bool, without: str | None = None) -> list[str]:
    """Those of the names that are in Table 1."""
    tables = [ONLINE, OFFLINE] if offline else [ONLINE]
    prefixes = tuple(prefix for table in tables for group in table if group != without for prefix in table[group])
    return [name for name in names if name.startswith(prefixes)]


def described(name: str) -> tuple[str, str]:
    """A feature's group in Table 1, and what it holds."""
    entries = (
        (prefix, group, meaning)
        for table in (ONLINE, OFFLINE)
        for group, meanings in table.items()
        for prefix, meaning in meanings.items()
        if name.startswith(prefix)
    )
    return max(entries)[1:]  # The longest prefix sorts last.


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
