"""Question pages and lists in Stack Exchange's markup, with text and styles written for the purpose."""

import re
import time
from dataclasses import dataclass, field
from datetime import UTC, datetime
from html import escape, unescape
from pathlib import Path

STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
FORM_TOKEN = "f0rm-t0ken-that-must-stay-in-the-page"
READER_NAME = "signed-in-reader"


def minutes_ago(minutes):
    return float(int(time.time() - 60 * minutes))


@dataclass
class Remark:
    id: int
    text: str = "Which version is this?"
    author: int | None = 303
    created: float = field(default_factory=lambda: minutes_ago(5))


@dataclass
class Reply:
    id: int
    body: str = "<p>Open the transaction with <code>BEGIN IMMEDIATE</code>, so that it waits for the lock.</p>"
    author: int | None = 202
    reputation: int = 5120
    score: int = 0
    accepted: bool = False
    deleted: bool = False
    created: float = field(default_factory=lambda: minutes_ago(10))
    comments: list[Remark] = field(default_factory=list)


@dataclass
class Ask:
    id: int = 1001
    title: str = "Why does my second connection see an empty table?"
    body: str = "<p>I insert rows on one connection, but another connection finds none. What am I missing?</p>"
    tags: tuple[str, ...] = ("python", "sqlite")
    score: int = 0
    asker: int | None = 101
    reputation: int = 341
    created: float = field(default_factory=lambda: minutes_ago(25))
    answers: list[Reply] = field(default_factory=list)
    comments: list[Remark] = field(default_factory=list)
    closed: float | bool | None = None  # When, or True for a moment ago.
    suffix: str = "closed"
    editor: int | None = None  # Someone else who edited it: on a home page, the row shows them.
    open_ended: bool = False

    @property
    def slug(self):
        return re.sub(r"[^a-z0-9]+", "-", self.title.lower()).strip("-")

    @property
    def shown_title(self):
        return escape(f"{self.title} [{self.suffix}]" if self.closed else self.title)

    @property
    def path(self):
        return f"/questions/{self.id}/{self.slug}"

    def url(self, host="stackoverflow.com"):
        return f"https://{host}{self.path}"


SHOWCASE = Ask(
    id=4821,
    title="Why does SQLite say “database is locked” at once, despite a busy timeout?",
    body="""<p>Two worker processes share one database in WAL mode. Each reads a job and then marks it as taken:</p>
<pre><code>db = sqlite3.connect("jobs.db", timeout=30, isolation_level=None)
db.execute("BEGIN")
job = db.execute("SELECT id FROM jobs WHERE taken = 0 LIMIT 1").fetchone()
db.execute("UPDATE jobs SET taken = 1 WHERE id = ?", job)
db.execute("COMMIT")
</code></pre>
<p>I expected the second worker to wait for up to 30 seconds. Instead, the <code>UPDATE</code> fails within a
millisecond with <code>OperationalError: database is locked</code>. Without the <code>SELECT</code>, it waits.</p>
<p>Why is the timeout ignored here, and how should this transaction be written? I am on Python 3.12.</p>""",
    tags=("python", "sqlite", "concurrency", "transactions"),
    score=2,
    reputation=1874,
)

SAMPLE_ROWS = [
    SHOWCASE,
    Ask(4820, "code not working pls help urgent", "<p>it gives error. fix it for me</p>", ("java",), -1, 102, 1),
    Ask(
        4817,
        "How do I undo the last commit but keep its changes staged?",
        "<p>I committed to the wrong branch and have not pushed. I want the same changes back in the index.</p>",
        ("git",),
        5,
        103,
        12840,
        minutes_ago(70),
        [Reply(4819, "<p>Run <code>git reset --soft HEAD~1</code>.</p>", score=7, accepted=True)],
    ),
    Ask(
        4812,
        "Sticky table header loses its border when the table scrolls",
        "<p>With <code>border-collapse: collapse</code> the header sticks, but its bottom border scrolls away.</p>",
        ("css", "html-table"),
        1,
        104,
        96,
        minutes_ago(130),
        [Reply(4815, "<p>Collapsed borders belong to the table. Use <code>border-spacing: 0</code> instead.</p>")],
    ),
    Ask(
        4809,
        "Best language to learn?",
        "<p>Which one is best?</p>",
        ("career",),
        -3,
        105,
        1,
        minutes_ago(190),
        closed=True,
    ),
]


def question_page(ask=None, theme="light"):
    ask = ask or Ask()
    editor = _signature("edited", ask.editor, 9000, ask.created + 60) if ask.editor else ""
    content = f"""<div itemprop="mainEntity" itemscope itemtype="https://schema.org/Question">
<div class="inner-content">
<div id="question-header">
  <h1 itemprop="name"><a href="{ask.path}" class="question-hyperlink">{ask.shown_title}</a></h1>
  <div class="aside-cta"><a href="/questions/ask" class="s-btn s-btn__filled">Ask Question</a></div>
</div>
<div class="d-flex facts">
  <div><span>Asked</span>
    <time itemprop="dateCreated" datetime="{_stamp(ask.created)}">{_age(ask.created)}</time></div>
  <div><span>Modified</span> <a href="?lastactivity" title="{_stamp(ask.created)}">{_age(ask.created)}</a></div>
  <div title="Viewed 37 times"><span>Viewed</span> 37 times</div>
</div>
<div id="mainbar" role="main">
  <div class="question js-question" data-questionid="{ask.id}" data-score="{ask.score}" id="question">
    <div class="post-layout">{_votes(ask.id, ask.score)}
      <div class="postcell post-layout--right">
        <div class="s-prose js-post-body" itemprop="text">{_notice(ask)}
{ask.body}
        </div>
        <div class="post-taglist">{_tags(ask)}</div>
        {_footer(editor + _signature("asked", ask.asker, ask.reputation, ask.created))}
      </div>{_comments(ask.comments)}
    </div>
  </div>
  <div id="answers">
    <div id="answers-header"><h2 data-answercount="{len(ask.answers)}">{_answers_heading(len(ask.answers))}
      <span class="d-none" itemprop="answerCount">{len(ask.answers)}</span></h2></div>
    {"".join(answer(reply) for reply in ask.answers)}
    <form id="post-form"><input type="hidden" name="fkey" value="{FORM_TOKEN}"></form>
  </div>
</div>{_SIDEBAR}</div></div>"""
    return _page(ask.title, "question-page", theme, content, ' itemscope itemtype="https://schema.org/QAPage"')


def answer(reply):
    style = " accepted-answer" * reply.accepted + " deleted-answer" * reply.deleted
    tick = f'<div class="js-accepted-answer-indicator{"" if reply.accepted else " d-none"}">✓</div>'
    return f"""<div id="answer-{reply.id}" class="answer js-answer{style}" data-answerid="{reply.id}"
  itemprop="{"acceptedAnswer" if reply.accepted else "suggestedAnswer"}" itemscope itemtype="https://schema.org/Answer">
  <div class="post-layout">{_votes(reply.id, reply.score, tick)}
    <div class="answercell post-layout--right">
      <div class="s-prose js-post-body" itemprop="text">{reply.body}</div>
      <time itemprop="dateCreated" datetime="{_stamp(reply.created)}"></time>
      {_footer(_signature("answered", reply.author, reply.reputation, reply.created))}
    </div>{_comments(reply.comments)}
  </div></div>"""


def list_page(asks=SAMPLE_ROWS, theme="light", home=False):
    heading = "Top Questions" if home else "Newest Questions"
    content = f"""<div id="mainbar" role="main">
<div class="list-header"><h1>{heading}</h1><a href="/questions/ask" class="s-btn s-btn__filled">Ask Question</a></div>
<div id="questions">{"".join(row(ask, home) for ask in asks)}</div></div>{_SIDEBAR}"""
    return _page(heading, "home-page" if home else "questions-page", theme, content)


def row(ask, home=False):
    text = " ".join(unescape(re.sub(r"<[^>]*>", "", ask.body)).split())
    excerpt = "" if home else f'<div class="s-post-summary--content-excerpt">{escape(text[:200])}</div>'
    edited = home and ask.editor
    user, reputation = (ask.editor, 9000) if edited else (ask.asker, ask.reputation)
    event = f"modified {_time(ask.created + 60)}" if edited else f"asked {_time(ask.created)}"
    if home:
        event = f'<a href="{ask.path}" class="s-link s-link__muted">{event}</a>'
    emphasis = "s-post-summary--stats-item__emphasized"
    kind = f'<div class="s-post-summary--stats-item {emphasis}">Advice</div>' if ask.open_ended else ""
    answered = "has-answers" * bool(ask.answers) + " has-accepted-answer" * any(each.accepted for each in ask.answers)
    return f"""<div id="question-summary-{ask.id}" class="s-post-summary js-post-summary" data-post-id="{ask.id}"
  data-post-type-id="1"><div class="s-post-summary--stats js-post-summary-stats">{kind}
    {_figure(ask.score, "votes", emphasis)}
    {_figure(len(ask.answers), "replies" if ask.open_ended else "answers", answered)}{_figure(37, "views")}</div>
  <div class="s-post-summary--content">
    <h3 class="s-post-summary--content-title"><a href="{ask.path}" class="s-link">{ask.shown_title}</a></h3>{excerpt}
    <div class="s-post-summary--meta"><div class="s-post-summary--meta-tags">{_tags(ask)}</div>
      <div class="s-user-card"><div class="s-user-card--info"><div class="s-user-card--link">{_user(user)}</div>
        <ul><li class="s-user-card--rep">{_reputation(reputation) if user else ""}</li></ul></div>
        <time class="s-user-card--time">{event}</time></div>
    </div></div></div>"""


_SIDEBAR = """<div id="sidebar"><h4>Related</h4>
<a href="/questions/311/what-does-a-checkpoint-do">What does a checkpoint do in WAL mode?</a>
<a href="/questions/527/sharing-a-connection">Is it safe to share one connection between threads?</a>
<a href="/questions/902/a-job-queue-in-one-table">A job queue in a single table</a></div>"""


def _page(title, kind, theme, content, microdata=""):
    themes = "".join(f" theme-{name}" for name in theme.split() if name != "light")
    return f"""<!DOCTYPE html><html lang="en"{microdata}><head><meta charset="utf-8"><title>{escape(title)}</title>
<meta name="viewport" content="width=device-width"><style>{STYLE}</style>
<script type="application/json">{{"fkey": "{FORM_TOKEN}"}}</script></head>
<body class="{kind} unified-theme{themes}">
<header class="s-topbar"><b>Programming Q&amp;A</b><form><input aria-label="Search" placeholder="Search…"></form>
<a href="/users/999/{READER_NAME}" class="d-none">{READER_NAME}</a></header>
<div class="container"><nav id="left-sidebar"><a href="/">Home</a><a href="/questions" class="youarehere">Questions</a>
<a href="/tags">Tags</a><a href="/users">Users</a></nav><div id="content">{content}</div></div></body></html>"""


def _notice(ask):
    if not ask.closed:
        return ""
    when = minutes_ago(1) if ask.closed is True else ask.closed
    return f"""<div><aside class="s-notice post-notice js-post-notice" role="status"><b>Closed.</b> This question
<a href="/help/closed-questions">does not fit the site</a>. <p>Closed {_time(when)}.</p></aside></div>"""


def _votes(post, score, tick=""):
    return f"""<div class="votecell"><div class="js-voting-container" data-post-id="{post}">
<button aria-label="Up vote">▲</button><input type="hidden" id="voteUpHash" value="{FORM_TOKEN}">
<div class="js-vote-count" itemprop="upvoteCount" data-value="{score}">{score}</div>
<button aria-label="Down vote">▼</button>{tick}</div></div>"""


def _tags(ask):
    links = (f'<li><a href="/questions/tagged/x" class="post-tag" rel="tag">{escape(tag)}</a></li>' for tag in ask.tags)
    return f'<ul class="js-post-tag-list-wrapper">{"".join(links)}</ul>'


def _footer(signatures):
    menu = '<div class="js-post-menu"><a href="#">Share</a><a href="#">Edit</a><a href="#">Follow</a></div>'
    return f'<div class="post-footer">{menu}{signatures}</div>'


def _signature(action, user, reputation, when):
    author = "" if action == "edited" else ' itemprop="author" itemscope itemtype="http://schema.org/Person"'
    return f"""<div class="post-signature{" owner" * (action == "asked")}"><div class="user-info">
<div class="user-action-time">{action} {_time(when)}</div><div class="user-gravatar32"></div>
<div class="user-details"{author}>{_user(user)}<div class="-flair">{_reputation(reputation) if user else ""}</div></div>
</div></div>"""


def _comments(remarks):
    items = (
        f"""<li id="comment-{remark.id}" class="comment" itemprop="comment" itemscope>
<span class="comment-copy" itemprop="text">{escape(remark.text)}</span> – {_user(remark.author, "comment-user")}
<span class="comment-date">{_time(remark.created, "relativetime-clean")}</span></li>"""
        for remark in remarks
    )
    return f'<div class="post-layout--right comments"><ul class="comments-list">{"".join(items)}</ul></div>'


def _user(user, style=""):
    return f'<a href="/users/{user}/user{user}" class="{style}" itemprop="url">user{user}</a>' if user else "anonymous"


def _reputation(points):
    exact, shown = (f"{points:,}", f"{points / 1000:.1f}k") if points >= 10_000 else ("", f"{points:,}")
    return f'<span class="reputation-score" title="reputation score {exact}">{shown}</span>'


def _figure(number, unit, style=""):
    return f"""<div class="s-post-summary--stats-item {style}" title="{number} {unit}">
<span class="s-post-summary--stats-item-number">{number}</span>
<span class="s-post-summary--stats-item-unit">{unit.removesuffix("s") if number == 1 else unit}</span></div>"""


def _answers_heading(count):
    return f"{count} Answer{'s' * (count != 1)}" if count else ""


def _time(when, style="relativetime"):
    return f'<span class="{style}" title="{_stamp(when)}">{_age(when)}</span>'


def _stamp(when):
    return datetime.fromtimestamp(when, UTC).strftime("%Y-%m-%d %H:%M:%SZ")


def _age(when):
    minutes = int(time.time() - when) // 60
    return f"{minutes} mins ago" if minutes < 120 else f"{minutes // 60} hours ago"
