import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import BADGE, READY, open_page
from tests.support.forum import Forum
from tests.support.server import eventually
from tests.support.topics import post, topic

FORUM, HELP_SITE = "forum.example", "help.example"


@pytest.fixture(scope="module")
def enabled_hosts():
    return FORUM, HELP_SITE


@pytest.mark.parametrize("base", ["", "/community"])
def test_badges_follow_navigation_and_scrolling(browser, stored, base):
    first = 100 * len(base) + 1
    topics = [topic(first + n, f"The build fails at step {n}") for n in range(40)]
    topics[1] = topic(first + 1, replies=[post(2, accepted_answer=True)])
    forum = Forum(browser, FORUM, topics, base)
    badges = forum.page.locator(READY)

    forum.show_list()
    expect(badges).to_have_count(30)
    forum.scroll_list()
    expect(badges).to_have_count(40)
    forum.show_topic(first + 1)
    expect(forum.page.locator(f"#topic-title {READY} .summary")).to_contain_text("Answer accepted")
    forum.show_topic(first)
    expect(forum.page.locator(f"#topic-title {READY} .summary")).to_contain_text("chance the asker is satisfied")

    assert badges.count() == 1
    assert eventually(lambda: stored(FORUM, first + 39)).question.asker is not None
    assert forum.asked == [
        base + path for path in ("/latest.json", "/latest", f"/t/{first + 1}.json", f"/t/{first}.json")
    ]


def test_a_new_reply_updates_the_strip_and_scrolling_asks_for_nothing(browser):
    forum = Forum(browser, FORUM, [topic(201)])
    forum.show_topic(201)
    expect(forum.page.locator(READY)).to_be_visible()
    forum.page.evaluate(
        "history.replaceState(null, '', '/t/a-topic/201/5'); document.querySelector('article').remove()"
    )
    forum.page.wait_for_timeout(1200)
    assert len(forum.asked) == 1

    forum.update_topic(topic(201, replies=[post(2, accepted_answer=True)]))
    expect(forum.page.locator(".summary")).to_contain_text("Answer accepted")


def test_private_messages_whispers_and_the_readers_state_are_never_read(browser, sent):
    message = topic(301, "A secret title", body="<p>A secret body</p>", archetype="private_message")
    whisper = post(2, cooked="<p>A secret whisper</p>", post_type=4)
    public = topic(302, "A public title", [whisper], draft="A secret draft", suggested_topics=[{"title": "A secret"}])
    forum = Forum(browser, FORUM, [message, public])

    for show in (lambda: forum.show_list("/u/reader/messages", [301]), lambda: forum.show_topic(301)):
        show()
        forum.page.wait_for_timeout(400)
        assert forum.page.locator(BADGE).count() == 0
    forum.show_topic(302)
    expect(forum.page.locator(READY)).to_be_visible()

    assert forum.asked == ["/t/302.json"]
    assert "A public title" in sent()
    assert "secret" not in sent()


def test_a_forum_that_withholds_its_json_is_read_from_the_page(browser, stored):
    forum = Forum(browser, FORUM, [topic(401), topic(402)])
    forum.throttled = True
    forum.show_list()
    expect(forum.page.locator(READY)).to_have_count(2)
    forum.show_topic(401)
    expect(forum.page.locator(f"#topic-title {READY}")).to_be_visible()
    eventually(lambda: "linker error" in (stored(FORUM, 401).question.body or ""))


def json_ld(title):
    question = {"@type": "Question", "name": title, "text": "It stops after a minute. Why?", "answerCount": 0}
    return json.dumps({"@context": "https://schema.org", "@type": "QAPage", "mainEntity": question})


def test_json_ld_left_behind_by_navigation_gives_no_badge(browser, stored):
    html = f'<script type="application/ld+json">{json_ld("The pump stops")}</script><h1>The pump stops</h1>'
    page = open_page(browser, f"https://{HELP_SITE}/questions/1", html)
    expect(page.locator(READY)).to_be_visible()

    page.evaluate("history.pushState(null, '', '/questions/2'); document.querySelector('h1').textContent = 'A leak'")
    expect(page.locator(BADGE)).to_have_count(0)
    assert stored(HELP_SITE, 2) is None

    page.locator("script").evaluate("(script, data) => script.textContent = data", json_ld("A leak"))
    expect(page.locator(READY)).to_be_visible()
    assert eventually(lambda: stored(HELP_SITE, 2)).question.title == "A leak"


def test_only_marked_up_properties_are_sent_from_microdata(browser, sent, stored):
    html = """<body itemscope itemtype="https://schema.org/QAPage"><header>Signed in as a-reader</header>
        <form><div itemprop="mainEntity" itemscope itemtype="https://schema.org/Question">
        <h1 itemprop="name">The valve sticks</h1><div itemprop="text"><p>Only when it is cold.</p></div>
        <meta itemprop="answerCount" content="0"><p>You, a-reader, follow this.</p></div></form>"""
    expect(open_page(browser, f"https://{HELP_SITE}/questions/3", html).locator(READY)).to_be_visible()
    assert eventually(lambda: stored(HELP_SITE, 3)).question.body == "<p>Only when it is cold.</p>"
    assert "a-reader" not in sent()
