import time

from cqa_engine.following.choosing import start_following
from cqa_engine.following.follower import Follower
from tests.support.server import eventually
from tests.support.sites import Forum, serving
from tests.support.topics import topic


def test_of_two_followers_on_one_home_one_polls_a_site_that_is_followed_later(home, store):
    changes = []
    followers = [Follower(home, lambda *change: changes.append(change)) for _ in range(2)]
    with serving(Forum(time.time)) as forum:
        forum.add(topic(1))
        for follower in followers:
            follower.start()
        try:
            start_following(store, forum.address, time.time())
            eventually(lambda: changes)
        finally:
            for follower in followers:
                follower.stop()
                follower.join()
    assert changes == [("127.0.0.1", {1})]
    assert [request.path for request in forum.requests] == ["/latest.json", "/t/1.json"]
