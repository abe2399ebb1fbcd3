"""Counting what a set of files holds, to tell a whole site from a part of it, and a fair part from a selection."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from cqa_engine.records import DAY, Answer, Question, Status

# Fewer questions than this can all fare alike by chance.
TELLING_COUNT = 50
# Deleted posts leave gaps in a whole site's ids, but nowhere near four in five.
WHOLE_SITE_DENSITY = 0.2
# A question's own count can include deleted answers, but these are never so many.
FEWEST_HELD = 0.5
MOST_EXPECTED = 2  # Of one question's answers: a long topic is saved only in part.
# Tables whose last dates are further apart than this were not saved together.
SAME_DUMP = 14 * DAY


@dataclass
class Census:
    """Of one group of files, before any filter. It is kept as JSON at checkpoints."""

    name: str
    link_pattern: str
    may_be_whole: bool
    site: str | None = None
    dates: dict[str, float] = field(default_factory=dict)  # The latest in each table. JSON counts as Posts.
    tables: dict[str, str] = field(default_factory=dict)  # The file that each came from.
    unsaid: dict[str, str] = field(default_factory=dict)  # As in a Batch.
    holds_votes: bool = False
    questions: int = 0
    answers: int = 0
    with_asker: int = 0
    stated_answers: int = 0  # By the questions' own counts.
    accepted: int = 0
    closed: int = 0
    scores: list[int] = field(default_factory=list)  # The lowest and the highest, once there is one.
    numbered: int = 0
    ids: list[int] = field(default_factory=list)  # Likewise.

    def count(self, records: Iterable[object]) -> None:
        posts = [record for record in records if isinstance(record, Question | Answer)]
        questions = [post for post in posts if isinstance(post, Question)]
        self.questions += len(questions)
        self.answers += len(posts) - len(questions)
        self.with_asker += sum(question.asker is not None for question in questions)
        self.stated_answers += sum(min(question.answer_count or 0, MOST_EXPECTED) for question in questions)
        self.accepted += sum(question.accepted for question in questions)
        self.closed += sum(question.status >= Status.CLOSED for question in questions)
        self.scores = _extremes(self.scores + [question.score for question in questions if question.score is not None])
        numbers = [post.id for post in posts if isinstance(post.id, int)]
        self.numbered += len(numbers)
        self.ids = _extremes(self.ids + numbers)

    def selection(self, loose_share: float) -> str | None:
        """Why its questions would mislead a model, if they would.

        Answers may be in files of their own: loose_share is how much of what the site's questions lack is there.
        """
        held = self.answers + loose_share * self.missing_answers
        has_answers = self.answers > 0 or loose_share > 0
        lowest, highest = self.scores or (0, 0)
        many = self.questions >= TELLING_COUNT
        signs = {
            f"every question has a score of {lowest:,} or more": lowest >= (1 if many else 5) and self.questions >= 5,
            "every question has a negative score": many and highest < 0,
            "no question has a positive score, though some have a negative one": many and lowest < highest == 0,
            "every question has an accepted answer": many and self.accepted == self.questions,
            "every question is closed or deleted": many and self.closed == self.questions,
            "it holds questions but no answers": not has_answers and self.questions > 0,
            "most of its questions' answers are missing": has_answers and held < FEWEST_HELD * self.stated_answers,
        }
        return " and ".join(sign for sign, shown in signs.items() if shown) or None

    @property
    def missing_answers(self) -> int:
        return max(self.stated_answers - self.answers, 0)

    @property
    def latest(self) -> float:
        """The moment whose state it shows. A much later table says nothing of what became of the posts."""
        limit = self.dates.get("Posts", 0.0) + SAME_DUMP
        return max((date for date in self.dates.values() if date <= limit), default=0.0)

    @property
    def has_votes(self) -> bool:
        """Whether it dates all of them. Votes that stop early would make the last posts look ignored."""
        return self.holds_votes and self.dates["Votes"] >= self.latest - SAME_DUMP

    @property
    def is_whole(self) -> bool:
        """Whether its ids start near the site's first and leave few gaps."""
        if not self.may_be_whole or not self.ids:
            return False
        lowest, highest = self.ids
        return lowest <= 10 + highest / 20 and self.numbered >= WHOLE_SITE_DENSITY * highest


def _extremes(numbers: list[int]) -> list[int]:
    return [min(numbers), max(numbers)] if numbers else []
