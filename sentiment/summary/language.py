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
_ENOUGH = 2000  # characters


@functools.cache
def _identifier() -> langid.LanguageIdentifier:
    return langid.LanguageIdentifier.from_model_file(langid.MODEL_FILE)


def is_english(cleaned: str) -> bool:
    words = [x for x in text.words(cleaned[:_ENOUGH]) if not any(map(str.isdigit, x))]
    if not words:
        return True
    scores = dict(_identifier().rank(" ".join(words)))
    needed = _CLEAR_LEAD if _TELLING_WORDS.isdisjoint(words) else _SLIGHT_LEAD
    return bool(max(scores.values()) - scores["en"] < needed)
