import socket

import pytest

from cqa_engine.following.follower import Rounds
from tests.support.sites import Clock, Forum, StackExchangeApi, serving


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """Every connection starts by resolving its host, so a mistake fails here before anything is sent."""
    resolve = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        assert host == "127.0.0.1", f"a test tried to reach {host}"
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def api(clock):
    with serving(StackExchangeApi(clock)) as site:
        yield site


@pytest.fixture
def forum(clock):
    with serving(Forum(clock)) as site:
        yield site


class Running:
    """The follower's work, with the waits between its requests skipped."""

    def __init__(self, store, clock):
        self.store, self.clock, self.changes, self.rounds = store, clock, [], None
        self.restart()

    def restart(self):
        if self.rounds:
            self.rounds.close()
        self.rounds = Rounds(self.store, lambda host, ids: self.changes.append((host, set(ids))), self.clock)

    def run(self, seconds):
        end = self.clock.now + seconds
        while (wake := self.rounds.work()) <= end:
            self.clock.now = max(self.clock.now, wake)
        self.clock.now = end

    def ids(self, table="questions"):
        return {id for (id,) in self.store.rows(f"SELECT id FROM {table}")}


@pytest.fixture
def follower(store, clock):
    running = Running(store, clock)
    yield running
    running.rounds.close()
