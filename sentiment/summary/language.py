"""Whether text is English."""

import functools

from py3langid import langid

from sentiment.data import text
from sentiment.summary.sentences import word_set

# How far another language must lead, in nats. A few English words can put one 11 ahead.
_CLEAR_LEAD, _SLIGHT_LEAD = 12.0, 2.0
# These settle a short text, which gives too little evidence for a clear lead.
_TELLING_WORDS = word_set(
    """das der ist und sehr nicht gut schlecht est le les très trop bien bon mauvais avec el es muy
    pero bueno buena malo mala excelente producto perfecto muito bom ótimo produto molto ottimo
    buono è het een goed niet zeer hai nahi accha"""
)
# Text that is full of these needs no identifier, which is slow.
_ENGLISH_WORDS = word_set(
    """the and this that these with have has had you they them it it's its but not for from
    are were be been would will very when which than just your"""
)
_ENOUGH = 2000  # characters


@functools.cache
def _identifier() -> langid.LanguageIdentifier:
    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)


def is_english(cleaned: str) -> bool:
    words = [
        x for x in text.words(cleaned[:_ENOUGH]) if x.isalpha() or not any(map(str.isdigit, x))
    ]
    needed = _CLEAR_LEAD if _TELLING_WORDS.isdisjoint(words) else _SLIGHT_LEAD
    is_plainly_english = sum(x in _ENGLISH_WORDS for x in words) >= max(2, len(words) / 6)
    if not words or (is_plainly_english and needed == _CLEAR_LEAD):
        return True
    scores = dict(_identifier().rank(" ".join(words)))
    return bool(max(scores.values()) - scores["en"] < needed)
