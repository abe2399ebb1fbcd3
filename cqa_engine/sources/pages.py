"""Reading a page of any supported platform: a saved page, the extension's excerpt of one, or a forum's JSON."""

from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import urlsplit

from cqa_engine.errors import BadInputError, UnrecognisedPageError
from cqa_engine.records import Origin, Question, Record, Source
from cqa_engine.sources import discourse, discourse_pages, stackexchange_pages, stackexchange_text
from cqa_engine.sources.json_fields import parse_json
from cqa_engine.sources.markup import MAX_PAGE_CHARACTERS, Element, parse_html, within_limit
from cqa_engine.sources.qapage import qapage_records
from cqa_engine.sources.stackexchange_markup import is_network_host

MAX_URL_CHARACTERS = 4_000

Kind = Literal["question", "list", "none"]
_Reading = tuple[Kind, list[Record], str | None]  # With the site's link pattern.


@dataclass(frozen=True)
class Page:
    source: Source
    kind: Kind
    records: list[Record]

    @property
    def questions(self) -> list[Question]:
        return [record for record in self.records if isinstance(record, Question)]


def read_page(content: str, url: str, seen_at: float) -> Page:
    """The site is the address's host, whatever the page claims.

    Raises UnrecognisedPageError for a page that should hold questions and cannot be read, and BadInputError for
    a bad address or past a limit.
    """
    host = host_of(url)
    content = within_limit(content, MAX_PAGE_CHARACTERS, "The page").lstrip("\ufeff \t\r\n")
    if content.startswith("{"):
        kind, records, link_pattern = _read_forum(parse_json(content), url)
    elif is_network_host(host):
        kind, records, link_pattern = _read_stackexchange(content, url, host)
    else:
        kind, records, link_pattern = _read_elsewhere(parse_html(content), url)
    return Page(Source(host, Origin.PAGE, seen_at, link_pattern), kind if records else "none", records)


def host_of(url: str) -> str:
    try:
        address = urlsplit(within_limit(url, MAX_URL_CHARACTERS, "The address"))
        if address.scheme in ("http", "https") and address.hostname and url.isprintable():
            return address.hostname
    except ValueError:
        pass
    raise BadInputError(f"{url[:200]!r} is not a web address such as https://stackoverflow.com/questions/1.")


def _read_stackexchange(content: str, url: str, host: str) -> _Reading:
    link_pattern = stackexchange_text.link_pattern(host)
    if stackexchange_pages.is_private(url):
        return "none", [], link_pattern
    root = parse_html(content)
    cut_off = "<html" in content[:2000] and "</html>" not in content
    if records := stackexchange_pages.thread_records(root, url, cut_off=cut_off):
        return "question", records, link_pattern
    return "list", stackexchange_pages.row_records(root, url), link_pattern


def _read_elsewhere(root: Element, url: str) -> _Reading:
    if not discourse_pages.is_forum(root):
        return "question", qapage_records(root, url), None
    document = discourse_pages.page_json(root, url)
    return _read_forum(document, url) if document else ("none", [], None)


def _read_forum(document: Any, url: str) -> _Reading:
    link_pattern = discourse.link_pattern(discourse_pages.base_url(url))
    if discourse.is_topic(document):
        return "question", discourse.topic_records(document), link_pattern
    if discourse.is_list(document):
        return "list", discourse.list_records(document), link_pattern
    raise UnrecognisedPageError("This JSON is neither a Discourse topic nor a list of topics.")
