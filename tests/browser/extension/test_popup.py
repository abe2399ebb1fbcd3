import json
import subprocess
import zipfile

from playwright.sync_api import expect

from cqa_engine.home import Home
from cqa_server.pairing import paired_folder, remember_port
from tests.support.browser import BADGE, READY, chromium, node_file, open_page, program, serious_violations
from tests.support.pages import Ask, question_page


def open_popup(browser, over):
    """As a background tab, so that the page it is opened over stays the active one."""
    with browser.expect_page() as opened:
        over.bring_to_front()
        browser.service_workers[0].evaluate("chrome.tabs.create({ url: 'popup/popup.html', active: false })")
    opened.value.wait_for_load_state()
    return opened.value


def test_the_popup_reports_on_the_page_and_opens_the_queue_signed_in(server):
    with chromium(paired_folder(server.home)) as browser:
        popup = open_popup(browser, over=open_page(browser, Ask().url(), question_page()))
        expect(popup.get_by_text("This page has a badge.")).to_be_visible()
        assert serious_violations(popup) == []

        with browser.expect_page() as opened:
            popup.get_by_role("button", name="Open the queue").click()
        expect(opened.value.get_by_role("link", name="Track record")).to_be_visible()
        assert "key=" not in opened.value.url

        server.kill()
        expect(popup.get_by_text("cqa serve", exact=True)).to_be_visible()
        server.start()
        expect(popup.get_by_role("status")).to_have_text("Connected")


def test_enabling_a_site_asks_for_that_host_alone(server):
    with chromium(paired_folder(server.home)) as browser:
        # A headless browser has neither a toolbar, whose click reveals the tab's address, nor a permission prompt.
        browser.add_init_script("""if (location.protocol === "chrome-extension:") {
            chrome.tabs.query = async () => [{ id: 1, url: "https://forum.example/t/a-topic/7?u=reader" }];
            chrome.permissions.request = (asked) => (window.asked = asked);
        }""")
        popup = browser.new_page()
        popup.goto(browser.service_workers[0].url.replace("background/main.js", "popup/popup.html"))
        popup.get_by_role("button", name="Enable on forum.example").click()
        assert popup.evaluate("asked") == {"origins": ["https://forum.example/*"]}


def test_another_homes_extension_is_refused_and_says_so(server, tmp_path):
    other = Home(tmp_path / "other")
    remember_port(other, server.port)
    with chromium(paired_folder(other)) as browser:
        page = open_page(browser, Ask().url(), question_page())
        expect(open_popup(browser, over=page).get_by_role("alert")).to_contain_text("not paired with this server")
        assert page.locator(BADGE).count() == 0


def test_the_store_package_holds_no_token_and_pairs_by_a_code(server, tmp_path):
    with zipfile.ZipFile(server.run("extension", "--zip", tmp_path / "package.zip")) as package:
        assert not any(server.credentials.token.encode() in package.read(name) for name in package.namelist())
        package.extractall(tmp_path / "unpacked")

    with chromium(tmp_path / "unpacked") as browser:
        page = open_page(browser, Ask().url(), question_page())
        popup = open_popup(browser, over=page)
        for code, status in [("1234", "Not paired"), (f" {server.run('extension', '--code')} ", "Connected")]:
            popup.get_by_label("Pairing code").fill(code)
            popup.get_by_role("button", name="Pair").click()
            expect(popup.get_by_role("status")).to_have_text(status)
        expect(page.locator(READY)).to_be_visible()


def test_the_store_package_passes_mozillas_lint(server, tmp_path):
    with zipfile.ZipFile(server.run("extension", "--zip", tmp_path / "package.zip")) as package:
        package.extractall(tmp_path / "unpacked")
    lint = [program("node"), node_file(".bin/web-ext"), "lint", "--output=json", "--source-dir", tmp_path / "unpacked"]
    done = subprocess.run(lint, capture_output=True, text=True, env=server.environment | {"NO_UPDATE_NOTIFIER": "1"})
    report = json.loads(done.stdout)
    assert report["errors"] == []
    # One manifest serves both browsers, and Firefox points out the key that is Chrome's.
    assert {warning["code"] for warning in report["warnings"]} <= {"BACKGROUND_SERVICE_WORKER_IGNORED"}
