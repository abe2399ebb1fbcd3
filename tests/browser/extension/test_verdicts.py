from playwright.sync_api import expect

from cqa_engine.store.database import Store
from cqa_engine.store.verdicts import standing_verdicts
from tests.support.browser import BADGE, READY, open_page
from tests.support.pages import Ask, list_page, question_page

HOST = "stackoverflow.com"


def open_panel(browser, ask):
    page = open_page(browser, ask.url(), question_page(ask))
    page.locator(f"{READY} .summary").click()
    return page


def verdict_on(server, question):
    with Store(server.home) as store:
        return standing_verdicts(store, HOST).get(question)


def test_a_verdict_is_stored_shown_in_every_tab_and_can_be_undone(browser, server):
    listing = open_page(browser, f"https://{HOST}/questions", list_page([Ask(1)]))
    expect(listing.locator(READY)).to_be_visible()
    page = open_panel(browser, Ask(1))

    page.get_by_role("button", name="Should close").click()
    expect(page.locator(".summary")).to_contain_text("Your verdict: should close")
    assert verdict_on(server, 1) == "close"
    expect(listing.locator(".summary")).to_contain_text("Should close")

    page.get_by_role("button", name="Undo").click()
    expect(listing.locator(".summary")).not_to_contain_text("Should close")
    assert verdict_on(server, 1) is None


def test_the_queues_keys_work_in_the_panel_and_never_reach_the_site(browser, server):
    page = open_panel(browser, Ask(2))
    page.evaluate("document.addEventListener('keydown', () => document.title = 'shortcut')")
    page.keyboard.press("e")
    expect(page.get_by_role("button", name="Needs an edit", pressed=True)).to_be_visible()
    assert verdict_on(server, 2) == "edit"
    assert page.title() != "shortcut"


def test_the_pages_own_script_cannot_give_a_verdict(browser, server, sent):
    page = open_page(browser, Ask(3).url(), question_page(Ask(3)))
    page.locator(f"{READY} .summary").evaluate("summary => summary.click()")
    assert page.locator(".panel").count() == 0

    page.locator(".summary").click()
    page.locator(BADGE).evaluate("""badge => {
        for (const button of badge.shadowRoot.querySelectorAll(".choices button")) {
            button.click();
            button.dispatchEvent(new MouseEvent("click", { bubbles: true }));
            button.dispatchEvent(new KeyboardEvent("keydown", { key: "x", bubbles: true }));
            const label = document.createElement("label");
            button.replaceWith(label);
            label.append(button);
            label.click();
            label.replaceWith(button);
        }
        postMessage({ type: "verdict", question: 3, judgement: "spam" }, "*");
    }""")
    assert page.evaluate("window.chrome?.runtime?.connect") is None

    page.get_by_role("button", name="Good").click()
    expect(page.locator(".summary")).to_contain_text("Your verdict: good")
    assert sent().count('"type":"verdict"') == 1
    assert verdict_on(server, 3) == "good"
