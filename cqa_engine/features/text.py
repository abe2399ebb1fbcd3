"""How a question is written: the text features of both papers, and what moderators look for."""

import math
import re
from functools import cache
from threading import Lock
from typing import Any, NamedTuple

from cqa_engine.features import english
from cqa_engine.features.prose import WORD, Prose, plain, word_count

WH_WORDS = ("what", "where", "when", "why", "who", "which", "how")
PUNCTUATION = re.compile(r"[^\w\s]")
YES_OR_NO = re.compile(r"(is|are|can|could|do|does|did|should|will|would|am|has|have|was|were|may|must)\b", re.I)
FIRST_PERSON = re.compile(r"\b(i|my|me|we|our)\b", re.I)
PLEADING = re.compile(r"\b(urgent(ly)?|asap|pl[sz]|please help|help me|need help|kindly|sir)\b", re.I)
THANKING = re.compile(r"\b(thanks?|thx|regards|appreciated?)\b", re.I)
EFFORT = re.compile(r"\b(i(\s+have|'ve)?\s+(tried|searched|found|read|looked|checked)|for example|so far)\b", re.I)
RECOMMENDATION = re.compile(
    r"\b(recommend\w*|suggest (a|an|some|me)|best (tool|library|book|app|software|tutorial)s?"
    r"|(is|are) there (a|an|any) (\w+ )?(tool|library|book|app|software|tutorial|website)s?)\b",
    re.I,
)
FAILURE = re.compile(r"\b(error|exception|fail(s|ed|ing)?|crash\w*|(not|n't) work\w*)\b", re.I)
MOST_REMEMBERED_WORDS = 50_000
_sentencizer_lock = Lock()


class TitleStyle(NamedTuple):
    title_words: float
    title_wh_type: float  # 0 for none, else the word's place in WH_WORDS from 1.
    title_yes_or_no: float
    title_question_mark: float
    title_punctuation: float
    title_spaces: float
    title_typos: float
    title_lower_start: float
    title_capitals: float
    title_first_person: float
    title_pleading: float
    title_divergence: float


class BodyStyle(NamedTuple):
    body_words: float
    body_punctuation: float
    body_spaces: float
    body_typos: float
    body_divergence: float
    uncommon_words: float
    sentence_words: float
    lower_starts: float
    lower_i: float
    body_capitals: float
    foreign_share: float
    question_marks: float
    exclamations: float
    first_person: float
    pleading: float
    thanking: float
    effort: float
    recommendation: float
    failure: float
    paragraphs: float
    code_lines: float
    code_share: float
    inline_code: float
    formulas: float
    links: float
    images: float
    list_items: float
    quotes: float
    emphases: float
    title_echo: float


@cache
def _sentencizer() -> Any:
    import spacy

    pipeline = spacy.blank("en")
    pipeline.add_pipe("sentencizer")
    return pipeline


def sentences_of(text: str) -> list[str]:
    with _sentencizer_lock:
        # A pipeline remembers every word that it meets.
        if len(_sentencizer().vocab) > MOST_REMEMBERED_WORDS:
            _sentencizer.cache_clear()
        return [sentence.text for sentence in _sentencizer()(text).sents]


def punctuation_density(text: str) -> float:
    return len(PUNCTUATION.findall(text)) / max(len(text), 1)


def space_density(text: str) -> float:
    return text.count(" ") / max(len(text), 1)


def typo_density(words: list[str]) -> float:
    return len(english.unknown_words(words)) / len(words) if words and english.is_english(words) else math.nan


def _capital_share(text: str) -> float:
    return sum(map(str.isupper, text)) / max(len(text), 1)


def title_style(title: str) -> TitleStyle:
    text = plain(title)
    words = WORD.findall(text)
    opening = words[0].lower().split("'")[0] if words else ""
    return TitleStyle(
        title_words=word_count(text),
        title_wh_type=WH_WORDS.index(opening) + 1 if opening in WH_WORDS else 0,
        title_yes_or_no=bool(YES_OR_NO.match(text)),
        title_question_mark=text.endswith(("?", "？", "؟")),
        title_punctuation=punctuation_density(text),
        title_spaces=space_density(text),
        title_typos=typo_density(words),
        title_lower_start=text[:1].islower(),
        title_capitals=_capital_share(text),
        title_first_person=bool(FIRST_PERSON.search(text)),
        title_pleading=bool(PLEADING.search(text)),
        title_divergence=english.divergence(words) if english.is_english(words) else math.nan,
    )


def body_style(title: str, body: Prose) -> BodyStyle:
    text, elements = body.text, body.elements
    sentences = sentences_of(text)
    sentence_words = [WORD.findall(sentence) for sentence in sentences]
    words = [word for sentence in sentence_words for word in sentence]
    english_words = [word for sentence in sentence_words if english.is_english(sentence) for word in sentence]
    foreign_share = 1 - len(english_words) / len(words) if words else 0
    if foreign_share > 0.5:
        english_words = []
    title_words = set(WORD.findall(plain(title).lower()))
    size = word_count(text)
    return BodyStyle(
        body_words=size,
        body_punctuation=punctuation_density(text),
        body_spaces=space_density(text),
        body_typos=typo_density(english_words),
        body_divergence=english.divergence(english_words),
        uncommon_words=english.uncommon_share(english_words),
        sentence_words=size / max(len(sentences), 1),
        lower_starts=sum(sentence[:1].islower() for sentence in sentences) / max(len(sentences), 1),
        lower_i=sum(word in ("i", "i'm", "i've", "im") for word in english_words),
        body_capitals=_capital_share(text),
        foreign_share=foreign_share,
        question_marks=sum(map(text.count, "?？؟")),
        exclamations=text.count("!") + text.count("??"),
        first_person=len(FIRST_PERSON.findall(text)) / max(size, 1),
        pleading=len(PLEADING.findall(text)),
        thanking=len(THANKING.findall(text)),
        effort=len(EFFORT.findall(text)),
        recommendation=len(RECOMMENDATION.findall(f"{title} {text}")),
        failure=len(FAILURE.findall(text)),
        paragraphs=elements["p"],
        code_lines=len(body.code.splitlines()),
        code_share=len(body.code) / max(len(body.code) + len(text), 1),
        inline_code=elements["code"],
        formulas=body.formulas,
        links=elements["a"],
        images=elements["img"],
        list_items=elements["li"],
        quotes=elements["blockquote"],
        emphases=sum(elements[name] for name in ("b", "strong", "i", "em")),
        title_echo=len(title_words.intersection(map(str.lower, words))) / max(len(title_words), 1),
    )
