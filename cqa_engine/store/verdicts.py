"""Moderators' verdicts. None is ever overwritten: the latest for a question stands."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from sqlite3 import Connection

from cqa_engine.errors import BadInputError
from cqa_engine.records import Id, Judgement, Verdict
from cqa_engine.store.database import Store
from cqa_engine.store.listed import LISTED, rows_for

# Times are kept to the millisecond, so that an exported verdict is the same verdict when it comes back.
TIME_DIGITS = 3


@contextmanager
def _writing_durably(store: Store) -> Iterator[Connection]:
    """History can be imported again after a power cut. Verdicts cannot, so they wait for the disk."""
    usual = store.rows("PRAGMA synchronous")[0][0]
    store.rows("PRAGMA synchronous = FULL")
    try:
        with store.writing() as connection:
            yield connection
    finally:
        store.rows(f"PRAGMA synchronous = {usual}")


def give_verdict(store: Store, verdict: Verdict) -> None:
    """On disk when this returns. A judgement of None undoes the verdict that stood."""
    with _writing_durably(store) as connection:
        key = (store.require_site(verdict.site), verdict.question)
        if not store.rows("SELECT 1 FROM questions WHERE site = ? AND id = ?", key):
            raise BadInputError(f"Question {verdict.question} of {verdict.site} is not stored, so it takes no verdict.")
        [(latest,)] = store.rows("SELECT max(given_at) FROM verdicts WHERE site = ? AND question = ?", key)
        # It must stand even if the clock was put back, or a colleague's ran fast.
        given_at = max(verdict.given_at, (latest or 0) + 10**-TIME_DIGITS)
        connection.execute(
            "INSERT INTO verdicts VALUES (?, ?, ?, ?)", (*key, round(given_at, TIME_DIGITS), verdict.judgement)
        )


def pool_verdicts(store: Store, verdicts: Iterable[Verdict]) -> None:
    """Adds verdicts given elsewhere, all or none. Their questions need not be stored yet."""
    with _writing_durably(store) as connection:
        for host, question, judgement, given_at in verdicts:
            connection.execute("INSERT OR IGNORE INTO sites (host) VALUES (?)", [host])
            # A tie in time is settled by name, so that the order of imports does not matter.
            connection.execute(
                """INSERT INTO verdicts VALUES (?, ?, ?, ?) ON CONFLICT DO UPDATE SET judgement = excluded.judgement
                   WHERE excluded.judgement > coalesce(judgement, '')""",
                (store.site_id(host), question, round(given_at, TIME_DIGITS), judgement),
            )


def standing_verdicts(store: Store, host: str, ids: Iterable[Id] | None = None) -> dict[Id, Judgement]:
    chosen = "" if ids is None else f"AND question IN {LISTED}"
    sql = f"SELECT question, judgement FROM standing_verdicts WHERE site = :site {chosen}"
    rows = rows_for(store, sql, store.site_id(host), ids or ())
    return {question: Judgement(judgement) for question, judgement in rows}


def latest_verdicts(store: Store, host: str) -> list[Verdict]:
    """The last word on each question, withdrawals included, oldest first."""
    rows = store.rows(
        "SELECT question, judgement, max(given_at) FROM verdicts WHERE site = ? GROUP BY question ORDER BY 3",
        [store.site_id(host)],
    )
    return [Verdict(host, question, judgement and Judgement(judgement), at) for question, judgement, at in rows]
