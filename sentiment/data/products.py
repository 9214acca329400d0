"""One product, typed in several ways, is one product."""

import re
import unicodedata
from collections import Counter

from sentiment.data import text, values
from sentiment.data.review import Review

# Not between digits, and no other marks: "1-1" is not "11", nor "S10+" "S10".
_NO_PART_OF_A_NAME = re.compile(
    r"(?<!\d)[\s_\u2010-\u2015-]+|[\s_\u2010-\u2015-]+(?!\d)|['\u0300-\u036f]|\.$"
)


def in_one_spelling(reviews: list[Review]) -> list[Review]:
    """Each product as it is most often typed."""
    counts, spellings = Counter(x.product for x in reviews), dict[str, str]()
    for name in sorted(
        counts, key=lambda x: (-counts[x], x != " ".join(x.split()), x.isupper(), x)
    ):
        spellings.setdefault(_key(name), " ".join(name.split()))
    usual = {name: spellings[_key(name)] for name in counts}
    return [
        x if usual[x.product] == x.product else x._replace(product=usual[x.product])
        for x in reviews
    ]


def _key(name: str) -> str:
    plain = unicodedata.normalize(
        "NFKD", text.clean(re.sub("[™®]", "", values.label(name)))
    ).casefold()
    return _NO_PART_OF_A_NAME.sub("", plain)
