"""What holds for reviews of any product: words that name no aspect, and words that go together."""

import csv
import functools
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from sentiment.summary.sentences import word_set
from sentiment.summary.terms import FUNCTION_WORDS, key_of

OPINION_WORDS = word_set(
    """good great excellent nice best better amazing awesome fantastic wonderful perfect superb
    outstanding decent fine solid beautiful bad poor terrible awful horrible worst worse love like
    hate easy hard difficult happy pleased disappointed recommend recommended high low new old"""
)
# Nouns that fit into any review, and so tell a reader nothing.
_EMPTY_NOUNS = """thing time amazon product item unit model version brand company purchase buy
    order review reviewer star rating problem issue complaint trouble reason way day week month year
    hour minute people person guy lot bit stuff kind type sort part piece point fact idea job
    experience result difference choice option end side use user work need try shot pro con plus
    minus downside drawback thought opinion anything everything nothing something anyone everyone
    friend wife husband son daughter kid family gift number amount level couple rest ability
    advantage addition improvement mistake waste flaw place world life today dollar buck store shop
    hand house home morning night mine
    device gadget machine one line set example course matter question sense deal market top"""
EMPTY_KEYS = frozenset(map(key_of, _EMPTY_NOUNS.split()))
# Before a noun these describe that, and not the product: "a small room", "heavy metal".
_ONLY_WHEN_ALONE = word_set("small tiny heavy fast slow cheap quiet")
_SEEMING = word_set("feel feels felt look looks looked seem seems seemed sound sounds")
# After another noun these add nothing to it: "stitching quality" is about the stitching.
GENERAL_HEADS = word_set("quality life level performance feature function system")


def describes_something_else(tokens: Sequence[str], first: int, end: int) -> bool:
    if end - first > 1 or tokens[first] not in _ONLY_WHEN_ALONE:
        return False
    if tokens[first] == "cheap" and not _SEEMING.isdisjoint(tokens[max(first - 3, 0) : first]):
        return True
    return end < len(tokens) and tokens[end].isalpha() and tokens[end] not in FUNCTION_WORDS


class Family(NamedTuple):
    names: tuple[str, ...]  # the usual one first
    hints: tuple[str, ...]  # words that imply it, such as "expensive"


@functools.cache
def families() -> dict[str, Family]:
    """By the key of each of their names."""
    path = Path(__file__).with_name("common_aspects.csv")
    with path.open(encoding="utf-8", newline="") as file:
        found = [
            Family(*(tuple(filter(None, row[x].split(", "))) for x in Family._fields))
            for row in csv.DictReader(file)
        ]
    return {key_of(name): family for family in found for name in family.names}
