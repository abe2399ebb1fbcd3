"""Everything known about some questions at posting. Training, backtest, badge and queue all come through here."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from cqa_engine.features.asker import asker_features, posting_moments
from cqa_engine.features.climate import Tally, climate_features
from cqa_engine.features.columns import Columns, columns_of, hidden, joined, taken
from cqa_engine.features.crowd import crowd_features
from cqa_engine.features.encoder import DIMENSIONS, Encoder
from cqa_engine.features.ledger import Ledger
from cqa_engine.features.prose import Prose, plain, prose_of
from cqa_engine.features.text import BodyStyle, TitleStyle, body_style, title_style
from cqa_engine.features.words import bag_of_words
from cqa_engine.records import Id, Question, Thread
from cqa_engine.store.readings import Readings
from cqa_engine.timelines import Flags, Floats, Indexes

# Raise this whenever a feature changes its meaning: stored readings and saved models are then not used.
FEATURES_VERSION = 1
EXCERPT_LENGTH = 200
# More than the encoder reads.
ENCODED_LENGTH = 1500


@dataclass(frozen=True)
class Facts:
    """One row per question. Unknown numbers are NaN, and an unknown meaning is all zeros."""

    columns: Columns
    created: Floats
    askers: np.ndarray
    topics: np.ndarray
    words: sparse.csr_matrix
    meaning: Floats
    title_meaning: Floats

    def __len__(self) -> int:
        return len(self.created)

    def __getitem__(self, rows: Indexes | Flags | slice) -> "Facts":
        return Facts(
            taken(self.columns, rows),
            *(
                part[rows]
                for part in (self.created, self.askers, self.topics, self.words, self.meaning, self.title_meaning)
            ),
        )

    @classmethod
    def joined(cls, parts: Sequence["Facts"]) -> "Facts":
        def join(name: str) -> np.ndarray:
            return np.concatenate([getattr(part, name) for part in parts])

        return cls(
            joined([part.columns for part in parts]),
            join("created"),
            join("askers"),
            join("topics"),
            sparse.vstack([part.words for part in parts], "csr"),
            join("meaning"),
            join("title_meaning"),
        )

    @property
    def has_body(self) -> Flags:
        return ~np.isnan(self.columns["body_words"])

    @property
    def has_meaning(self) -> Flags:
        return np.asarray(self.meaning.any(axis=1))

    def without(self, prefixes: tuple[str, ...], rows: Flags) -> "Facts":
        """The same, with these rows' columns of some groups unknown."""
        return replace(self, columns=hidden(self.columns, prefixes, rows))

    def without_meaning(self, rows: Flags) -> "Facts":
        kept = ~rows[:, None]
        return replace(self, meaning=self.meaning * kept, title_meaning=self.title_meaning * kept)


def as_list_row(question: Question, *, with_excerpt: bool) -> Question:
    """What a list would show of a question."""
    excerpt = prose_of(question.body).text[:EXCERPT_LENGTH] if with_excerpt else None
    return question._replace(body=None, excerpt=excerpt)


@dataclass(frozen=True)
class FactFinder:
    readings: Readings
    encoder: Encoder | None
    ledger: Ledger
    tally_of: Callable[[Sequence[Id]], Tally]

    def facts(self, threads: Sequence[Thread]) -> Facts:
        store, site = self.readings.store, self.readings.site
        questions = [thread.question for thread in threads]
        bodies = [prose_of(question.body) for question in questions]
        titles = [plain(question.title) for question in questions]
        moments = posting_moments(threads)
        title_meaning = self._meaning("Encoding titles", questions, titles)
        meaning = title_meaning.copy()
        full = [row for row, body in enumerate(bodies) if body.text]
        texts = [f"{titles[row]} {bodies[row].text[:ENCODED_LENGTH]}" for row in full]
        meaning[full] = self._meaning("Encoding questions", [questions[row] for row in full], texts)
        return Facts(
            columns={
                **self._style(questions, bodies),
                "tag_count": np.array([len(question.tags or ()) or np.nan for question in questions], float),
                **asker_features(self.ledger, threads),
                **crowd_features(store, site, self.ledger, threads),
                **climate_features(store, site, moments, self.tally_of),
            },
            created=moments,
            askers=np.array([question.asker for question in questions], object),
            topics=np.array([question.tags[0] if question.tags else "" for question in questions], object),
            words=bag_of_words(
                titles,
                [question.tags or () for question in questions],
                [body.text or plain(question.excerpt or "") for question, body in zip(questions, bodies, strict=True)],
            ),
            meaning=meaning,
            title_meaning=title_meaning,
        )

    def _style(self, questions: Sequence[Question], bodies: Sequence[Prose]) -> Columns:
        def measure(row: int) -> bytes:
            title, has_body = questions[row].title, questions[row].body is not None
            body = body_style(title, bodies[row]) if has_body else [np.nan] * len(BodyStyle._fields)
            return np.array([*title_style(title), *body], np.float32).tobytes()

        values = self.readings.read(
            "Reading questions",
            [question.id for question in questions],
            [f"style {FEATURES_VERSION} {question.title}\0{question.body}" for question in questions],
            lambda rows: [measure(row) for row in rows],
        )
        return columns_of(TitleStyle._fields + BodyStyle._fields, np.frombuffer(b"".join(values), np.float32))

    def _meaning(self, step: str, questions: Sequence[Question], texts: Sequence[str]) -> Floats:
        encoder = self.encoder
        if encoder is None or not questions:
            return np.zeros((len(questions), DIMENSIONS), np.float32)
        values = self.readings.read(
            step,
            [question.id for question in questions],
            [f"{encoder.name} {text}" for text in texts],
            lambda rows: [
                vector.astype(np.float16).tobytes() for vector in encoder.encode([texts[row] for row in rows])
            ],
        )
        return np.frombuffer(b"".join(values), np.float16).reshape(-1, DIMENSIONS).astype(np.float32)
