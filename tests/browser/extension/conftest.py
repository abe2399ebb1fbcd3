import pytest

from cqa_engine.home import Home
from cqa_engine.store.database import Store
from cqa_engine.store.threads import latest_threads
from cqa_server.pairing import paired_folder
from tests.support.browser import chromium, granting, overhear
from tests.support.server import running_server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with running_server(Home(tmp_path_factory.mktemp("live") / "home")) as running:
        yield running


@pytest.fixture(scope="module")
def enabled_hosts():
    return ()


@pytest.fixture(scope="module")
def _browser(server, enabled_hosts, tmp_path_factory):
    folder = paired_folder(server.home)
    if enabled_hosts:
        folder = granting(folder, tmp_path_factory.mktemp("granted") / "extension", *enabled_hosts)
    with chromium(folder) as context:
        yield context


@pytest.fixture
def browser(_browser):
    yield _browser
    for page in _browser.pages[1:]:
        page.close()


@pytest.fixture
def sent(browser):
    """A function that gives all that the extension has put on its socket during this test."""
    return overhear(browser)


@pytest.fixture
def stored(server):
    """A function that gives a stored question's thread, or None."""
    with Store(server.home) as store:
        yield lambda host, question: next(iter(latest_threads(store, host, [question])), None)
