"""A post's HTML made safe to show: it keeps its formatting, runs nothing and loads nothing."""

from urllib.parse import urljoin

import nh3
from lxml import etree
from markupsafe import Markup

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_CLEANER = nh3.Cleaner(
    tags={
        *("p", "br", "hr", "div", "blockquote", "pre", "code", "kbd", "h4", "a"),
        *("b", "strong", "i", "em", "s", "del", "strike", "sub", "sup"),
        *("ul", "ol", "li", "dl", "dt", "dd", "table", "thead", "tbody", "tr", "th", "td"),
    },
    attributes={"*": set(), "a": {"href", "title"}, "ol": {"start"}},
    # Code and tables scroll sideways, so the keyboard must be able to reach them.
    set_tag_attribute_values={"a": {"target": "_blank"}, "pre": {"tabindex": "0"}, "table": {"tabindex": "0"}},
    url_schemes={"http", "https"},
    url_relative="deny",
    link_rel="noopener noreferrer nofollow",
)


def post_html(body: str, address: str | None = None) -> Markup:
    """Images become links. Relative links lead to the post's own site, or nowhere if that is unknown."""
    root = etree.HTML(body.encode(errors="replace"), etree.HTMLParser(encoding="utf-8"))
    if root is None:
        return Markup()
    for heading in root.iter(*HEADINGS):
        heading.tag = "h4"
    for image in list(root.iter("img")):
        image.tag = "span" if next(image.iterancestors("a"), None) is not None else "a"
        image.text = f"[Image: {_printable(image.get('alt') or 'no description')}]"
        image.set("href", _printable(image.get("src", "")))
    for link in list(root.iter("a")):
        target = _resolved(address, _printable(link.get("href", "")))
        if target and "".join(map(str, link.itertext())).strip():
            link.set("href", target)
            link.set("title", target)  # Spam hides its address behind harmless words.
        else:
            link.tag = "span"
    # The cleaner comes last, so that nothing above needs to be trusted.
    return Markup(_CLEANER.clean(etree.tostring(root, method="html", encoding="unicode")))


def _resolved(address: str | None, target: str) -> str | None:
    try:
        resolved = urljoin(address or "", target)
    except ValueError:
        return None
    return resolved if target and resolved.lower().startswith(("https://", "http://")) else None


def _printable(text: str) -> str:
    """lxml reads control characters, but refuses to be given them."""
    return "".join(filter(str.isprintable, text)).strip()
