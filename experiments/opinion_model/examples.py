"""The opinion model's training sentences. README.md in this folder gives their format."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from experiments.opinion_model import corpora
from sentiment.data.labels import NEGATIVE, NEUTRAL, POSITIVE
from sentiment.summary.opinion_model import GENERAL
from sentiment.summary.sentences import LONGEST, Words, tokens_of

WRITTEN, LABELLED = (Path(__file__).with_name(x) for x in ("written", "labelled"))
_SIGNS = {"-": NEGATIVE, "0": NEUTRAL, "+": POSITIVE}
_MARK = re.compile(r"\[([^\[\]]*)\]")


class Topic(NamedTuple):
    names: tuple[str, ...]  # its key first
    broader: tuple[str, ...] = ()


_EVERYWHERE = {
    "general": Topic((GENERAL, "general", "overall satisfaction", "recommendation")),
    "other": Topic(()),
}


class Opinion(NamedTuple):
    words: tuple[int, int]
    target: tuple[int, int]  # empty if there is none
    polarity: int
    topics: tuple[str, ...]
    reason: str


class Example(NamedTuple):
    words: Words
    opinions: list[Opinion]


class Domain(NamedTuple):
    name: str
    products: tuple[str, ...]  # what the thing as a whole is called
    topics: dict[str, Topic]
    examples: list[Example]


def written() -> list[Domain]:
    return [_domain(path) for path in sorted(WRITTEN.glob("*.txt"))]


def labelled() -> list[Domain]:
    """Our labels of open corpora, which are downloaded."""
    return [_domain(path, corpora.texts(path.stem)) for path in sorted(LABELLED.glob("*.txt"))]


def _domain(path: Path, texts: Sequence[str] = ()) -> Domain:
    products, topics, examples = (), dict(_EVERYWHERE), []  # type: tuple[str, ...], dict, list
    for line in filter(str.strip, path.read_text("utf-8").splitlines()):
        if line.startswith("product:"):
            products = _listed(line.removeprefix("product:"))
        elif line.startswith("= "):
            key, names, broader, *_ = f"{line[2:]}|".split("|")
            topics[key.strip()] = Topic(_listed(f"{key},{names}"), _listed(broader))
        else:
            examples.append(parse(_marked_up(line, texts) if texts else line))
    return Domain(path.stem, products, topics, [x for x in examples if 0 < len(x.words) <= LONGEST])


def _listed(names: str) -> tuple[str, ...]:
    return tuple(x.strip().lower() for x in names.split(",") if x.strip())


def parse(line: str) -> Example:
    words: list[str] = []
    opinions = []

    def add(passage: str) -> int:
        words.extend(tokens_of(passage))
        return len(words)

    for i, part in enumerate(_MARK.split(line)):
        if i % 2 == 0:
            add(part)
            continue
        passage, sign, topics, reason, *_ = f"{part}|".split("|")
        first, *target, end = len(words), *map(add, passage.split("*"))
        if first < end:
            keys = tuple(x.strip() for x in topics.split(","))
            start, stop = target or (first, first)
            opinions.append(
                Opinion((first, end), (start, stop), _SIGNS[sign], keys, reason.strip().lower())
            )
    return Example(tuple(words), opinions)


def _marked_up(line: str, texts: Sequence[str]) -> str:
    """A line of places in a corpus, as a line of words."""
    number, start, end = map(int, re.findall(r"\d+", line.partition("[")[0]))
    source = re.sub(r"[\[\]|*]", " ", texts[number])

    def parts() -> Iterator[str]:
        done = start
        for mark in _MARK.findall(line):
            places, _, labels = mark.partition("|")
            cuts = list(map(int, places.split()))
            yield source[done : cuts[0]]
            yield f"[{'*'.join(source[a:b] for a, b in pairwise(cuts))}|{labels}]"
            done = cuts[-1]
        yield source[done:end]

    return "".join(parts())
