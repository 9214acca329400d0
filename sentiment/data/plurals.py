"""One form for the singular and the plural of an English noun."""

import re
from functools import lru_cache

_IRREGULAR = {"knives": "knife", "shelves": "shelf", "feet": "foot", "teeth": "tooth"}
_NO_PLURAL = re.compile(
    r".{1,3}(?<!s)|.{1,2}|.*(?:ss|(?<!men)(?<!cp)us|sis|lens|news|series)|shorts"
)
_ADDS_ES = re.compile(r"(ss|sh|(?<!a)ch|[eo]ach|x|zz|lens|[^ao]us|[ta]o)es$")


@lru_cache(2**16)
def singular(word: str) -> str:
    """It need only be the same for both numbers: "movie" and "movies" are both "movy"."""
    word = word.removesuffix("'s")
    word = _IRREGULAR.get(word, word)
    if not _NO_PLURAL.fullmatch(word):
        word = _ADDS_ES.sub(r"\1", word) if _ADDS_ES.search(word) else word.removesuffix("s")
    return re.sub("(?<=..)ie$", "y", word)
