"""Retraining in a child process, so that badges keep answering and its memory is given back."""

import json
import subprocess
import sys
import threading
from typing import NamedTuple

from cqa_engine.errors import ModelError
from cqa_server.services import Services


class Training(NamedTuple):
    running: bool = False
    message: str = ""  # The step under way, or how it ended.
    done: float = 0
    total: float | None = None
    failed: bool = False


class Trainer:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._states: dict[str, Training] = {}
        self._ended_with: dict[str, str] = {}  # The version of the model that then served.
        self._lock = threading.Lock()

    def state(self, host: str) -> Training:
        """How a retrain ended stops being true after a rollback, or a retrain elsewhere."""
        state = self._states.get(host, Training())
        is_current = state.running or self._ended_with.get(host) == self._services.assessor.version(host)
        return state if is_current else Training()

    def start(self, host: str) -> None:
        """One site at a time. Asking again for the one under way changes nothing."""
        with self._lock:
            busy = next((other for other, state in self._states.items() if state.running), None)
            if busy == host:
                return
            if busy:
                raise ModelError(f"{busy} is being retrained. Try again when that has finished.")
            # -P keeps the working folder out of the import path.
            command = [sys.executable, "-P", "-m", "cqa_server.retrain_child", str(self._services.home.path), host]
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
            self._ended_with[host] = self._services.assessor.version(host)
        finally:
            self._states[host] = ending
