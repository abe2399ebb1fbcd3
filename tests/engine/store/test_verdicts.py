import pytest

from cqa_engine.errors import BadInputError
from cqa_engine.records import Judgement, Verdict
from cqa_engine.store.verdicts import give_verdict, latest_verdicts, pool_verdicts, standing_verdicts
from tests.support.moderation import HOST, NOW, question, see


def test_the_latest_verdict_stands_and_none_withdraws_it(store):
    see(store, question(1), question("a:b"))
    give_verdict(store, Verdict(HOST, 1, Judgement.SPAM, NOW))
    give_verdict(store, Verdict(HOST, 1, Judgement.GOOD, NOW + 1))
    give_verdict(store, Verdict(HOST, "a:b", Judgement.EDIT, NOW))
    assert standing_verdicts(store, HOST) == {1: Judgement.GOOD, "a:b": Judgement.EDIT}
    assert standing_verdicts(store, HOST, ["a:b"]) == {"a:b": Judgement.EDIT}

    give_verdict(store, Verdict(HOST, 1, None, NOW + 2))
    assert standing_verdicts(store, HOST) == {"a:b": Judgement.EDIT}
    assert latest_verdicts(store, HOST)[-1] == Verdict(HOST, 1, None, NOW + 2)


@pytest.mark.parametrize("clock", [NOW, NOW - 3600])
def test_a_new_verdict_stands_whatever_the_clock_says(store, clock):
    see(store, question(1))
    give_verdict(store, Verdict(HOST, 1, Judgement.SPAM, NOW))
    give_verdict(store, Verdict(HOST, 1, Judgement.GOOD, clock))
    assert standing_verdicts(store, HOST) == {1: Judgement.GOOD}


def test_a_verdict_is_committed_with_a_full_sync(store):
    see(store, question(1))
    statements = []
    store.db.conn.set_trace_callback(statements.append)
    give_verdict(store, Verdict(HOST, 1, Judgement.GOOD, NOW))
    assert statements.index("PRAGMA synchronous = FULL") < statements.index("COMMIT")
    assert store.rows("PRAGMA synchronous") == [(1,)]


def test_a_question_that_is_not_stored_takes_no_verdict(store):
    see(store, question(1))
    with pytest.raises(BadInputError, match="not stored"):
        give_verdict(store, Verdict(HOST, 2, Judgement.GOOD, NOW))


def test_pooling_gives_the_same_result_in_either_order(store):
    said = [(1, Judgement.GOOD, NOW), (1, Judgement.SPAM, NOW), (2, None, NOW + 1), (2, Judgement.EDIT, NOW)]
    pool_verdicts(store, [Verdict("one.example", *verdict) for verdict in said])
    pool_verdicts(store, [Verdict("two.example", *verdict) for verdict in reversed(said)])
    assert standing_verdicts(store, "one.example") == standing_verdicts(store, "two.example") == {1: Judgement.SPAM}
