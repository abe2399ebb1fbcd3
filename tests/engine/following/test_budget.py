from hypothesis import given
from hypothesis import strategies as st

from cqa_engine.following.budget import Budget
from cqa_engine.records import DAY


@given(
    maximum=st.integers(100, 2000),
    start=st.integers(0, 86_399),
    renewal=st.integers(0, 86_399),
    spent=st.floats(0, 0.95),
)
def test_a_greedy_caller_never_uses_up_the_quota_whenever_it_is_renewed(maximum, start, renewal, spent):
    now, budget = 10 * DAY + start, Budget()
    used = {(now - renewal) // DAY: int(spent * maximum)}
    while now < 14 * DAY:
        day = (now - renewal) // DAY
        used[day] = used.get(day, 0) + 1
        budget = budget.after_request(now).with_quota(maximum - used[day], maximum, now)
        now = max(now + 1, budget.ready_at)
    assert maximum / 4 < max(used.values()) < maximum
