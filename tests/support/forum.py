"""A small forum that behaves as Discourse does: it draws pages from JSON, and navigates without reloading."""

import json
from html import escape
from urllib.parse import parse_qs, urlsplit

from tests.support.topics import topic_list

PAGE_SIZE = 30


class Forum:
    def __init__(self, context, host, topics, base=""):
        self.topics = {topic["id"]: topic for topic in topics}
        self.base = base
        self.asked = []  # The paths of the JSON that the extension has fetched.
        self.throttled = False
        self.page = context.new_page()
        self.page.route(f"https://{host}/**", self._answer)
        self.page.goto(f"https://{host}{base}/about")

    def show_topic(self, id):
        topic = self.topics[id]
        header = f"""<div id="topic-title"><div class="title-wrapper"><h1 data-topic-id="{id}">
            <a class="fancy-title">{escape(topic["title"])}</a></h1>
            <span class="badge-category" data-category-id="{topic["category_id"]}">Support</span></div></div>"""
        posts = "".join(map(_post, topic["post_stream"]["posts"]))
        self._draw(f"/t/a-topic/{id}", f"archetype-{topic['archetype']}", f'{header}<div id="posts">{posts}</div>')

    def show_list(self, path="/latest", ids=None):
        rows = "".join(_row(self.topics[id]) for id in ids or list(self.topics)[:PAGE_SIZE])
        self._draw(path, "navigation-topics", f'<table width="100%"><tbody id="rows">{rows}</tbody></table>')

    def scroll_list(self):
        self._append("#rows", "".join(map(_row, list(self.topics.values())[PAGE_SIZE:])))

    def update_topic(self, topic):
        """As when someone replies while the topic is open."""
        self.topics[topic["id"]] = topic
        self._append("#posts", _post(topic["post_stream"]["posts"][-1]))

    def _append(self, selector, html):
        self.page.locator(selector).evaluate("(parent, html) => parent.insertAdjacentHTML('beforeend', html)", html)

    def _draw(self, path, body_class, html):
        self.page.evaluate(
            """([path, bodyClass, html]) => {
                history.pushState(null, "", path);
                document.body.className = bodyClass;
                document.querySelector("main").innerHTML = html;
            }""",
            [self.base + path, body_class, html],
        )

    def _answer(self, route):
        address = urlsplit(route.request.url)
        path = address.path.removeprefix(self.base)
        if route.request.is_navigation_request():
            head = f'<meta id="data-discourse-setup" data-base-uri="{self.base}">'
            return route.fulfill(body=f"<!doctype html>{head}<main></main>", content_type="text/html")
        if "json" not in route.request.headers.get("accept", ""):
            return route.abort()
        self.asked.append(address.path)
        if self.throttled:
            return route.fulfill(status=429, body="Slow down.")
        if path.startswith("/t/"):
            reply = self.topics[int(path.removeprefix("/t/").removesuffix(".json"))]
        else:
            number = int(parse_qs(address.query).get("page", [0])[0])
            topics = list(self.topics.values())[number * PAGE_SIZE :][:PAGE_SIZE]
            reply = topic_list(topics, more_topics_url=f"{self.base}/latest?page={number + 1}")
        return route.fulfill(body=json.dumps(reply), content_type="application/json")


def _post(post):
    return f"""<div class="topic-post"><article id="post_{post["post_number"]}" data-post-id="{post["id"]}"
        data-user-id="{post["user_id"]}"><div class="cooked">{post["cooked"]}</div></article></div>"""


def _row(topic):
    return f"""<tr class="topic-list-item" data-topic-id="{topic["id"]}"><td class="main-link">
        <a class="raw-topic-link">{escape(topic["title"])}</a></td></tr>"""
