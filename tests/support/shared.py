"""Real pages and history, which are not part of the project."""

import os
from pathlib import Path

import pytest

SHARED = Path(os.environ.get("CQA_SHARED", Path(__file__).parents[3] / "shared"))

needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="real pages and history are absent: set CQA_SHARED")
