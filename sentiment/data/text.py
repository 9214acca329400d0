"""From a review as it was written to its words and sentences."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import sentencex

from sentiment.data import values

# Only real tags, so that "<3" and "price < value > hype" stay.
_BLOCK_TAGS = "br|p|div|li|ul|ol|hr|h[1-6]|tr|td|th|table|tbody|blockquote|html|body|center|pre|o:p"
_INLINE_TAGS = "a|b|i|u|s|em|strong|span|font|img|input|video|small|big|sub|sup|mark|code"
_ATTRIBUTES = r"(?:\s[^<>=]{0,50}=[^<>]{0,2000})?\s{0,9}/?>"
_BLOCK_TAG = re.compile(rf"</?(?:{_BLOCK_TAGS}){_ATTRIBUTES}", re.IGNORECASE)
_INLINE_TAG = re.compile(
    rf"</?(?:{_INLINE_TAGS}){_ATTRIBUTES}|<!--[^<>]{{0,2000}}-->", re.IGNORECASE
)
_BBCODE_BLOCK = re.compile(
    r"\[/?(?:h[1-6]|list|olist|\*|quote|table|tr|td|th|hr)(?:=[^][]{0,200})?]", re.IGNORECASE
)
_BBCODE = re.compile(
    r"\[img][^][]{0,500}\[/img]"
    r"|\[/?(?:b|i|u|s|strike|spoiler|noparse|code|url|color|size)(?:=[^][]{0,500})?]"
    r"|\[\[(?:VIDEOID|IMAGEID):[^][]{0,200}]]",
    re.IGNORECASE,
)
_PRODUCT_LINK = re.compile(r"\[\[ASIN:\w{1,20} ?([^][]{0,500})]]")
# Google gives a translation and the original in one cell, in either order.
_TRANSLATED = re.compile(
    r"\A.*?\(Translated by Google\)(?=\s*\S)|\(Translated by Google\)", re.DOTALL
)
_ORIGINAL = re.compile(r"\(Original\).*", re.DOTALL)
# Entities must end in a semicolon: html.unescape alone turns "cheap&notbad" into "cheap¬bad".
_ENTITY = re.compile(r"&(?:amp;){0,3}(#\d{1,7};|#[xX][0-9a-fA-F]{1,6};|[a-zA-Z]\w{1,31};)")
_APOSTROPHE = re.compile("[’‘ʼ´`′＇]")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200f\u2060\ufe0e\ufeff]")
# The last four are emoji or marks that would otherwise fold into letters.
_NOT_WRITING = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff\ufe0f™℠ℹⓂ]")
_PLAIN = bytes(range(32, 127)) + b"\n"  # these need no change
_INCH = re.compile(r"(?<=\d)[\"”″]|(?<=\d)''?(?!\w)")
_LOOSE_APOSTROPHE = re.compile(r"'(?:(?![^ '])|(?<![^ ']'))")

_Rewrites = tuple[tuple[re.Pattern[str], Callable[[re.Match[str]], str]], ...]
_MARKUP: _Rewrites = (
    (_ENTITY, lambda entity: html.unescape("&" + entity[1])),
    (_BLOCK_TAG, lambda _: "\n"),
    (_INLINE_TAG, lambda _: ""),
    (_BBCODE_BLOCK, lambda _: "\n"),
    (_BBCODE, lambda _: ""),
    (_PRODUCT_LINK, lambda link: link[1]),
)
_TRANSLATION: _Rewrites = ((_TRANSLATED, lambda _: ""), (_ORIGINAL, lambda _: ""))
_CHARACTERS: _Rewrites = (
    (re.compile(r".[\u0300-\u036f]{1,30}|[^ -_a-~\n]"), lambda x: _plain_characters(x[0])),
    (re.compile(r"\r\n?|[\v\f\x1c-\x1e\x85\u2028\u2029]"), lambda _: "\n"),
)

_RATING = (
    r"(?:(?:rated )?\d(?:[.,]\d)? ?(?:out of|von|sur|su|de|/) ?5 "
    r"(?:stars?|sternen|étoiles|stelle|estrellas)\b|5つ星のうち ?\d(?:\.\d)?"
    r"|\d(?:\.\d)? ?颗星,最多 ?5 ?颗星|(?:rated )?\d(?:[.,]\d)? out of 5\b(?! (?-i:[a-z])))"
)
_STARS = r"(?:(?:one|two|three|four|five|[1-5](?:\.0)?)[ -]?stars?|[1-5] ?(?:/|out of) ?5)"
# Shops put the rating in front of the title, or make it the title.
_RESTATED_RATING = re.compile(
    rf"\s*(?:{_RATING}[\s.:!-]*)?(?:{_STARS} ?(?:[.!]+(?:\s|$)|\n|$))?", re.IGNORECASE
)
_PAGE_START = "The media could not be loaded."
_PAGE_END = "Read more"


class Cleaned(NamedTuple):
    """What a model is given of a review."""

    title: str
    body: str
    description: str  # of the product

    @property
    def whole(self) -> str:
        """The title, then the body. It is empty where the body is."""
        return f"{self.title}\n{self.body}".strip() if self.body else ""


class Located(NamedTuple):
    text: str
    spans: np.ndarray  # for each character, its start and end in the text as it was written


def clean(text: str) -> str:
    """The text without markup, with one kind of apostrophe and of line break."""
    for pattern, rewrite in _markup_in(text):
        text = pattern.sub(rewrite, text)
    text = text.replace("`", "'")  # the one common character that would take the slow way
    if not text.isascii() or text.encode().translate(None, _PLAIN):
        text = "\n".join(_plain_characters(text).splitlines())
    return text.strip()


def _markup_in(text: str) -> _Rewrites:
    found = _MARKUP if "&" in text or "<" in text or "[" in text else ()
    return found + _TRANSLATION if "(" in text and "(Translated by Google)" in text else found


def _plain_characters(text: str) -> str:
    text = _NOT_WRITING.sub(" ", _INVISIBLE.sub("", _APOSTROPHE.sub("'", text)))
    return unicodedata.normalize("NFKC", text)


def located(raw: str) -> Located:
    """As `clean`, but not stripped, and with the place in `raw` that each character came from."""
    text, spans = raw, np.arange(len(raw))[:, None] + [0, 1]
    for pattern, rewrite in (*_markup_in(raw), *_CHARACTERS):
        texts, parts, done = [], [], 0
        for match in pattern.finditer(text):
            (start, end), new = match.span(), rewrite(match)
            if new != match[0]:
                texts += [text[done:start], new]
                whole = spans[start, 0], spans[end - 1, 1]
                parts += [spans[done:start], np.broadcast_to(whole, (len(new), 2))]
                done = end
        text, spans = "".join([*texts, text[done:]]), np.concatenate([*parts, spans[done:]])
    return Located(text, spans)


def after_rating(cleaned: str) -> int:
    """Where the words start that follow a rating in front."""
    match = _RESTATED_RATING.match(cleaned)
    return match.end() if match else 0


def _without_rating(cleaned: str) -> str:
    return cleaned[after_rating(cleaned) :].strip()


def title(summary: str) -> str:
    """A cleaned title, without the rating that would give the label away."""
    if not summary:
        return ""
    rest = _without_rating(clean(summary))
    core = values.plain(re.sub(r"[^\w.,/ -]", " ", rest)) if len(rest) < 60 else ""
    rating = values.rating(core)
    # A bare number, or one such as 9/11, may be what the review is about.
    return "" if rating and (rating.out_of in (5, 10) or "star" in core) else rest


def body(text: str) -> str:
    """A cleaned review, without what a shop's page puts around it."""
    text = clean(text).removeprefix(_PAGE_START).lstrip()
    before = text.removesuffix(_PAGE_END)
    # "Read more" may also be the reviewer's own words, which then continue a sentence.
    if before.rstrip(" ").endswith((".", "!", "?", "\n")):
        text = before.rstrip()
    return _without_rating(text) or text


class _Spaces(dict[int, int]):
    def __missing__(self, code: int) -> int:
        self[code] = code if chr(code).isalnum() or chr(code) == "'" else ord(" ")
        return self[code]


_SPACES = _Spaces()
_ASCII_SPACES = bytes(range(128)).decode().lower().translate(_SPACES).encode().ljust(256)


def words(passage: str) -> list[str]:
    """Lower-case runs of letters and digits. Apostrophes stay inside words."""
    return spaced(passage).split()


def spaced(passage: str) -> str:
    """Its words, with spaces in place of all else."""
    # Several times as fast as a regular expression that finds each word.
    if passage.isascii():
        plain = passage.encode().translate(_ASCII_SPACES).decode()
    else:
        plain = passage.lower().translate(_SPACES)
    return _LOOSE_APOSTROPHE.sub(" ", plain) if "'" in plain else plain


def sentence_spans(passage: str) -> Iterator[tuple[int, int]]:
    """The start and end of each sentence. A line break ends one."""
    for line in re.finditer(r"[^\n]+", passage):
        # The splitter never ends a sentence inside what it takes for a quotation.
        for found in sentencex.get_sentence_boundaries("en", _INCH.sub(_as_letters, line[0])):
            yield line.start() + found["start_index"], line.start() + found["end_index"]


def _as_letters(marks: re.Match[str]) -> str:
    return "x" * len(marks[0])


def sentences(passage: str) -> list[str]:
    """The sentences that hold a word."""
    found = (passage[start:end].strip() for start, end in sentence_spans(passage))
    return list(filter(words, found))
