"""Retraining in a child process, so that badges keep answering and its memory is given back."""

import json
import subprocess
import sys
import threading
from typing import NamedTuple

from cqa_engine.errors import ModelError
from cqa_engine.home import Home


class Training(NamedTuple):
    running: bool = False
    message: str = ""  # The step under way, or how it ended.
    done: float = 0
    total: float | None = None
    failed: bool = False


class Trainer:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._states: dict[str, Training] = {}
        self._lock = threading.Lock()

    def state(self, host: str) -> Training:
        return self._states.get(host, Training())

    def start(self, host: str) -> None:
        """One site at a time. Asking again for the one under way changes nothing."""
        with self._lock:
            busy = next((other for other, state in self._states.items() if state.running), None)
            if busy == host:
                return
            if busy:
                raise ModelError(f"{busy} is being retrained. Try again when that has finished.")
            # -P keeps the working folder out of the import path.
            command = [sys.executable, "-P", "-m", "cqa_server.retrain_child", str(self._home.path), host]
            child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
            self._states[host] = Training(running=True, message="Starting")
        threading.Thread(target=self._follow, args=(host, child), name="retrain", daemon=True).start()

    def _follow(self, host: str, child: subprocess.Popen[str]) -> None:
        ending = Training(message="Retraining stopped before it finished. The earlier model still serves.", failed=True)
        try:
            with child:
                for line in child.stdout or ():
                    state = Training(**json.loads(line))
                    if state.running:
                        self._states[host] = state
                    else:
                        ending = state
        finally:
            self._states[host] = ending
