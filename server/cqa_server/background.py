"""What a running server does unasked. None of it delays the start, or any request."""

import logging
import sys
import threading
import time
from collections.abc import Callable

from cqa_server.services import Services

WATCH_SECONDS = 1.0

log = logging.getLogger(__name__)


def start_background_work(services: Services) -> None:
    _start("start-up", lambda: _start_up(services))


def _start(name: str, work: Callable[[], object]) -> None:
    threading.Thread(target=work, name=name, daemon=True).start()


def _start_up(services: Services) -> None:
    from cqa_engine.features.encoder import fetch_encoder
    from cqa_engine.following.follower import Follower

    # The models first: the first badge needs them, and nothing else here.
    try:
        services.assessor.warm()
    finally:
        _start("watcher", lambda: _watch(services))
        Follower(services.home, on_change=services.changes.publish).start()
    fetch_encoder(services.home, _Tenths())


def _watch(services: Services) -> None:
    reported = None
    while True:
        try:
            services.publish_outside_changes()
        except Exception as error:  # Whatever it was, open tabs still need the next change.
            if str(error) != reported:
                log.warning("Cannot check for changes: %s", error)
            reported = str(error)
        time.sleep(WATCH_SECONDS)


class _Tenths:
    """Progress as plain lines, which can share a terminal with the server's other output."""

    def __init__(self) -> None:
        self._last = ""

    def __call__(self, step: str, done: float, total: float | None) -> None:
        line = f"{step}: {int(10 * done / total) * 10}% of {total / 1e6:.1f} MB" if total else f"{step}…"
        if line != self._last:
            print(line, file=sys.stderr)
            self._last = line
