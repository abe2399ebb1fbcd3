import pytest

from cqa_engine.home import Home
from tests.support.server import running_server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """One process for a module's tests, which therefore use different questions."""
    with running_server(Home(tmp_path_factory.mktemp("live") / "home")) as running:
        yield running
