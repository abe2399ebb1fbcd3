import lxml.html
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cqa_server.workbench.post_html import post_html

ADDRESS = "https://garden.example/questions/1"
PIECES = [
    *("<script>alert(1)</script>", "<img src=x onerror=alert(1)>", "<svg><a xlink:href='javascript:1'>", "</div>"),
    *("<a href='javascript:alert(1)'>", "<a href=' jAva\tscript:1'>", "<a href='http://['>", "</a>", "text", "\x00"),
    *("<iframe src='https://a.example'>", "<style>*{}</style>", "<form action=/>", "<p id=rows class=row style=a:b>"),
    *("<math><mtext><table><mglyph><style><!--", "--><noscript><p title='</noscript><img src=x>'>", "<video poster=x>"),
    *("<button data-key=x>", "<link rel=preload href=x>", "<meta http-equiv=refresh>", "<img alt='&#1;' src='&#2;'>"),
]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=12).map("".join))
def test_nothing_that_runs_loads_or_poses_as_the_page_is_left(body):
    wrapper = lxml.html.fromstring(f"<section>{post_html(body, ADDRESS)}</section>")
    for element in wrapper.iterdescendants():
        assert element.tag in {"p", "a", "div", "table", "tbody", "tr", "td", "b", "i", "s"}
        assert set(element.attrib) <= {"href", "title", "target", "rel", "tabindex"}
        assert element.get("href", "https://").startswith(("https://", "http://"))


@pytest.mark.parametrize(
    ("body", "shown"),
    [
        ("<pre><code>if a &lt; b: é</code></pre>", '<pre tabindex="0"><code>if a &lt; b: é</code></pre>'),
        ("<h1>Big</h1>", "<h4>Big</h4>"),
        ("<p><a href='#top'></a>Text</p>", "<p>Text</p>"),
        ("", ""),
    ],
)
def test_formatting_is_kept(body, shown):
    assert post_html(body, ADDRESS) == shown


@pytest.mark.parametrize(
    ("body", "text", "target"),
    [
        ("<img src='//pictures.example/a.png' alt='a leaf'>", "[Image: a leaf]", "https://pictures.example/a.png"),
        ("<a href='/full'><img src='/small'></a>", "[Image: no description]", "https://garden.example/full"),
    ],
)
def test_an_image_becomes_a_link_to_its_own_site(body, text, target):
    [link] = lxml.html.fromstring(f"<div>{post_html(body, ADDRESS)}</div>").iter("a")
    assert (link.text_content(), link.get("href")) == (text, target)


def test_a_relative_link_never_leads_to_this_server():
    assert post_html("<p><a href='/record'>here</a></p>") == "<p>here</p>"
