"""The questions and askers of a followed site that are still to be looked up."""

import json
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum

from cqa_engine.records import Id, Question
from cqa_engine.store.database import Store


class Urgency(IntEnum):
    RECHECK = 0
    BACKFILL = 1
    NEWS = 2


class Checks:
    def __init__(self, store: Store, site: int) -> None:
        self._store = store
        self._site = site

    def marks(self, ids: Iterable[Id]) -> dict[Id, str | None]:
        """Of those that following has met before."""
        sql = "SELECT question, mark FROM json_each(?) CROSS JOIN follow_checks ON site = ? AND question = value"
        return dict(self._store.rows(sql, [json.dumps(list(ids)), self._site]))

    def stored_answers(self, ids: Iterable[Id]) -> set[Id]:
        sql = "SELECT answers.id FROM json_each(?) CROSS JOIN answers ON site = ? AND answers.id = value"
        return {answer for (answer,) in self._store.rows(sql, [json.dumps(list(ids)), self._site])}

    def earliest(self, urgency: Urgency) -> float | None:
        sql = "SELECT min(due) FROM follow_checks WHERE site = ? AND urgency = ? AND due IS NOT NULL"
        return self._store.rows(sql, [self._site, urgency])[0][0]

    def due(self, urgency: Urgency, now: float, limit: int) -> list[Id]:
        sql = "SELECT question FROM follow_checks WHERE site = ? AND urgency = ? AND due <= ? ORDER BY due LIMIT ?"
        return [question for (question,) in self._store.rows(sql, [self._site, urgency, now, limit])]

    def missed_before(self, question: Id) -> bool:
        sql = "SELECT 1 FROM follow_checks WHERE site = ? AND question = ? AND missed"
        return bool(self._store.rows(sql, [self._site, question]))

    def want(self, marks: Mapping[Id, str], urgency: Urgency, now: float) -> None:
        """Asks for the questions that a list shows differently from last time."""
        self._write(
            """INSERT INTO follow_checks (site, question, due, mark, urgency) VALUES (?, ?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET mark = excluded.mark, urgency = max(urgency, excluded.urgency),
                   due = CASE WHEN urgency THEN due ELSE excluded.due END
               WHERE mark IS NOT excluded.mark OR urgency BETWEEN 1 AND excluded.urgency - 1""",
            [(question, now, mark, urgency) for question, mark in marks.items()],
        )

    def schedule(self, dues: Mapping[Id, float | None], *, missed: bool = False) -> None:
        """After a look at each."""
        self._write(
            """INSERT INTO follow_checks (site, question, due, missed) VALUES (?, ?, ?, ?)
               ON CONFLICT DO UPDATE SET due = excluded.due, missed = excluded.missed, urgency = 0""",
            [(question, due, missed) for question, due in dues.items()],
        )

    def postpone(self, question: Id, due: float, *, missed: bool = False) -> None:
        """After a look that settled nothing."""
        sql = "UPDATE follow_checks SET due = ?3, missed = missed OR ?4 WHERE site = ?1 AND question = ?2"
        self._write(sql, [(question, due, missed)])

    def want_unknown_askers(self, questions: Iterable[Question], now: float) -> None:
        self._write(
            """INSERT OR IGNORE INTO follow_askers SELECT ?1, ?2, ?4
               WHERE NOT EXISTS (SELECT 1 FROM questions WHERE site = ?1 AND asker = ?2 AND created < ?3)""",
            [(question.asker, question.created, now) for question in questions if question.asker is not None],
        )

    def waiting_askers(self, limit: int) -> dict[Id, float]:
        """With the time since when each has waited."""
        sql = "SELECT user, due FROM follow_askers WHERE site = ? AND due IS NOT NULL ORDER BY due LIMIT ?"
        return dict(self._store.rows(sql, [self._site, limit]))

    def looked_up(self, askers: Iterable[Id]) -> None:
        self._write("UPDATE follow_askers SET due = NULL WHERE site = ? AND user = ?", [(user,) for user in askers])

    def _write(self, sql: str, rows: Sequence[tuple]) -> None:
        if rows:
            with self._store.writing() as connection:
                connection.executemany(sql, [(self._site, *row) for row in rows])
