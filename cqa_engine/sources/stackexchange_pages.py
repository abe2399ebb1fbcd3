"""Which kind of Stack Exchange page this is, and what to do when its layout is not the known one."""

import re
from urllib.parse import parse_qs, urlsplit

from cqa_engine.errors import UnrecognisedPageError
from cqa_engine.records import Answer, Question, Record
from cqa_engine.sources.markup import Element
from cqa_engine.sources.qapage import qapage_records
from cqa_engine.sources.stackexchange_markup import question_id_in, restore_posts, title_and_status, user_id_in
from cqa_engine.sources.stackexchange_question import question_page_records
from cqa_engine.sources.stackexchange_rows import list_questions

_LIST_PATH = re.compile(r"/(questions|unanswered)(/tagged/.*|/)?")
_ANSWER_NUMBER = re.compile(r"#(?:answer-)?([0-9]{1,11})$")
_MANY_LINKS = 10


def thread_records(root: Element, url: str, *, cut_off: bool) -> list[Record]:
    """Empty where the page is not a question's."""
    restore_posts(root)
    _correct_microdata(root)
    records = question_page_records(root, url)
    question_id = question_id_in(urlsplit(url).path)
    if not records and question_id:
        records = _from_microdata(root, url, question_id)
    if not records and (question_id or root.xpath("//*[@id = 'question']")):
        cause = "is cut off: save it again" if cut_off else "has a layout that was not recognised"
        raise UnrecognisedPageError(f"This question's page {cause}.")
    if records:
        _require_known_acceptance(records, url, cut_off)
    return records


def row_records(root: Element, url: str) -> list[Record]:
    questions = list_questions(root, url)
    if not questions and _LIST_PATH.fullmatch(urlsplit(url).path):
        linked = {question_id_in(link) for link in root.xpath("//a/@href[starts-with(., '/questions/')]")}
        if len(linked) > _MANY_LINKS:
            raise UnrecognisedPageError("This list has a layout that was not recognised.")
    return list(questions)


def is_private(url: str) -> bool:
    """A team's private questions live under the public site's host, and reuse its ids."""
    return urlsplit(url).path.startswith("/c/")


def _correct_microdata(root: Element) -> None:
    """For search engines, some pages call their top answer accepted while its tick stays hidden."""
    hidden_tick = ".//*[contains(@class, 'js-accepted-answer-indicator') and contains(@class, 'd-none')]"
    for answer in root.xpath(f"//div[@itemprop = 'acceptedAnswer'][{hidden_tick}]"):
        answer.set("itemprop", "suggestedAnswer")


def _require_known_acceptance(records: list[Record], url: str, cut_off: bool) -> None:
    question = records[0]
    assert isinstance(question, Question)
    shown = sum(isinstance(record, Answer) for record in records)
    if question.accepted or shown >= (question.answer_count or 0):
        return
    if cut_off:
        raise UnrecognisedPageError("This question's page is cut off before its last answer: save it again.")
    if parse_qs(urlsplit(url).query).get("page", ["1"]) != ["1"]:
        raise UnrecognisedPageError("A later page of answers does not show whether one was accepted: open the first.")


def _from_microdata(root: Element, url: str, question_id: int) -> list[Record]:
    """The page's schema.org data, under the ids that dumps use."""
    records = qapage_records(root, url, people_by_link=True)
    question, answers = next(iter(records), None), records[1:]
    if not isinstance(question, Question) or question.body is None or question.answer_count is None:
        return []
    if question.answer_count and not answers:
        return []

    numbered = {
        answer.id: answer._replace(id=int(found[1]), question=question_id, author=user_id_in(str(answer.author)))
        for answer in answers
        if isinstance(answer, Answer) and (found := _ANSWER_NUMBER.search(str(answer.id)))
    }
    accepted = numbered.get(question.accepted_answer or "")
    title, status = title_and_status(question.title)
    renamed = question._replace(
        id=question_id,
        title=title,
        status=status,
        asker=user_id_in(str(question.asker)),
        accepted_answer=accepted.id if accepted else None,
        url=None,
    )
    return [renamed, *numbered.values()]
