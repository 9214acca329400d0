"""Whether text is English."""

import functools
import re
from collections.abc import Container

from py3langid import langid
from spellchecker import SpellChecker

from sentiment.summary.sentences import word_set

# How far another language must lead, in nats. A few English words can put one 11 ahead.
_CLEAR_LEAD, _SLIGHT_LEAD = 12.0, 2.0
# These settle a short text, which gives too little evidence for a clear lead.
_TELLING_WORDS = word_set(
    """das der ist und sehr nicht gut schlecht est le les très trop pas bien bon mauvais avec el es
    muy pero bueno buena malo mala excelente producto perfecto muito bom ótimo produto molto ottimo
    buono è het een goed niet zeer hai nahi accha"""
)
_WORD = re.compile(r"[^\W\d_]+(?:'[^\W\d_]+)*")
_NAME = re.compile(r"\b[A-Z][a-z]+(?: [A-Z][a-z]+)+")
_LAST_LATIN = "\u024f"
_IN_THE_DICTIONARY = 0.75  # text with this share of English words needs no identifier
_ENOUGH = 2000  # characters


@functools.cache
def _identifier() -> langid.LanguageIdentifier:
    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)


@functools.cache
def _dictionary() -> Container[str]:
    return SpellChecker().word_frequency.dictionary.keys() - _TELLING_WORDS


def _are_known(words: list[str]) -> bool:
    return sum(x in _dictionary() for x in words) >= _IN_THE_DICTIONARY * len(words)


def is_english(cleaned: str) -> bool:
    words = _WORD.findall(cleaned[:_ENOUGH].lower())
    if _are_known(words):
        return True
    # A name such as Les Paul belongs to no language.
    rest = _WORD.findall(_NAME.sub(" ", cleaned[:_ENOUGH]).lower())
    if rest and _are_known(rest):
        return True
    if not any(x.isascii() for x in words) and max(map(max, words)) > _LAST_LATIN:
        return False
    needed = _CLEAR_LEAD if _TELLING_WORDS.isdisjoint(words) else _SLIGHT_LEAD
    scores = dict(_identifier().rank(" ".join(words)))
    return bool(max(scores.values()) - scores["en"] < needed)
