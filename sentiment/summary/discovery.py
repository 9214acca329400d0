"""Finds a corpus's aspects, and the words that stand for aspects which a user has named."""

import zlib
from collections.abc import Mapping, Sequence

import numpy as np
from jaxtyping import Float

from sentiment.summary import candidates, judge, vocabulary
from sentiment.summary.aspect_list import Aspect
from sentiment.summary.candidates import Candidate
from sentiment.summary.corpus import Row
from sentiment.summary.reader import Place, Reader
from sentiment.summary.sentences import tokens_of
from sentiment.summary.terms import key_of, singular

_CONSIDERED = 250  # the commonest candidates
_SAMPLED = 16  # uses of each, which show how often opinions are about it
_SYNONYMS = 0.66  # the cosine from which two words mean the same
_HINT_WEIGHT = 0.5  # in ranking, since a hint may be about something else
_FEW_REVIEWS = 20  # among fewer, a single mention makes an aspect


def discover(rows: Sequence[Row], reader: Reader, count: int) -> list[Aspect]:
    """The `count` groups of words that the most opinions are about."""
    found, families = candidates.collect(rows), vocabulary.families()
    hints = {key_of(x) for family in families.values() for x in family.hints} - set(families)
    fewest = 1 if len(rows) < _FEW_REVIEWS else 2
    nouns = [x for x in _commonest(found) if x not in hints and len(found[x].units) >= fewest]
    groups = _grouped(nouns, found, reader)
    # A common aspect may be all hints: people write "expensive" more than "price".
    for family in dict.fromkeys(families.values()):
        names = [x for x in dict.fromkeys(map(key_of, family.names)) if x in found]
        own = [x for x in map(key_of, family.hints) if x in found]
        if not any(x in families for x in map(key_of, family.hints)):  # then it spans others
            lead = key_of(family.names[0])
            groups[lead] = list(dict.fromkeys([*groups.get(lead, []), *names, *own]))
    groups = {
        lead: keys
        for lead, keys in groups.items()
        if len({unit for x in keys for unit in found[x].units}) >= fewest
    }
    opinions = _opinions({x: found[x] for keys in groups.values() for x in keys}, reader)
    merit = {x: value * (_HINT_WEIGHT if x in hints else 1) for x, value in opinions.items()}
    best = sorted(groups, key=lambda lead: -sum(merit[x] for x in groups[lead]))[:count]
    return [_named(x, sorted(groups[x], key=lambda y: -merit[y]), found, hints) for x in best]


def complete(aspects: Sequence[Aspect], rows: Sequence[Row], reader: Reader) -> list[Aspect]:
    """Aspects without aliases gain the usual words for them, and their synonyms in the corpus."""
    bare = [aspect.name for aspect in aspects if not aspect.aliases]
    if not bare:
        return list(aspects)
    found, families = candidates.collect(rows), vocabulary.families()
    spellings = [found[x].spelling for x in _commonest(found) if x not in families]
    similar = _similarities([*bare, *spellings], reader)[: len(bare), len(bare) :]
    taken = set().union(*(aspect.keys for aspect in aspects))

    def aliases(name: str) -> tuple[str, ...]:
        core = _core(name)
        family = families.get(key_of(name)) or families.get(key_of(core))
        own = similar[bare.index(name)]
        is_synonym = (own >= _SYNONYMS) & (own == similar.max(axis=0))
        words = [core, *(family.names + family.hints if family else ())]
        words += [x for x, chosen in zip(spellings, is_synonym, strict=True) if chosen]
        return (*{key_of(x): x for x in words if key_of(x) not in taken}.values(), name)

    return [Aspect(name, given or aliases(name)) for name, given in aspects]


def _commonest(found: Mapping[str, Candidate]) -> list[str]:
    return sorted(found, key=lambda x: (-len(found[x].units), x))[:_CONSIDERED]


def _core(phrase: str) -> str:
    first, _, last = phrase.rpartition(" ")
    return first if first and key_of(last) in vocabulary.GENERAL_HEADS else phrase


def _grouped(
    keys: Sequence[str], found: Mapping[str, Candidate], reader: Reader
) -> dict[str, list[str]]:
    """Each key joins the first group whose leader it resembles, so that groups cannot drift."""
    families = vocabulary.families()
    similar = _similarities([found[x].spelling for x in keys], reader)
    leads: dict[str, str] = {}
    for i, key in enumerate(keys):
        core = key_of(_core(found[key].spelling))
        if family := families.get(key) or families.get(core):
            leads[key] = key_of(family.names[0])
        elif core != key and core in found:
            leads[key] = leads.get(core, core)
        else:
            alike = (x for j, x in enumerate(keys[:i]) if similar[i, j] >= _SYNONYMS)
            leads[key] = next((leads[x] for x in alike if leads[x] == x or x in families), key)
    return {lead: [x for x in keys if leads[x] == lead] for lead in dict.fromkeys(leads.values())}


def _similarities(phrases: Sequence[str], reader: Reader) -> Float[np.ndarray, "n n"]:
    """Cosines about the centre of the common aspects: this encoder finds all words much alike."""
    usual = [x.names[0] for x in dict.fromkeys(vocabulary.families().values())]
    tokens = map(tokens_of, (*usual, *phrases))
    vectors = reader.word_vectors([(*x[:-1], singular(x[-1])) for x in tokens])
    centred = vectors[len(usual) :] - vectors[: len(usual)].mean(axis=0)
    centred /= np.linalg.norm(centred, axis=1, keepdims=True)
    return centred @ centred.T


def _opinions(found: Mapping[str, Candidate], reader: Reader) -> dict[str, float]:
    """For each key, the expected number of reviews with an opinion about it."""
    # By content, so that the order of a file's rows does not choose the sample.
    samples = [sorted(x.places, key=_scrambled)[:_SAMPLED] for x in found.values()]
    read = reader.terms([place for sample in samples for place in sample])
    shares = judge.feature_probability(read, reader.weights)
    each = np.split(shares, np.cumsum([len(x) for x in samples]))
    return {key: len(x.units) * y.mean() for (key, x), y in zip(found.items(), each, strict=False)}


def _scrambled(place: Place) -> tuple[int, int]:
    return zlib.crc32(" ".join(place[0].tokens).encode(errors="replace")), place[1]


def _named(
    lead: str, keys: Sequence[str], found: Mapping[str, Candidate], hints: set[str]
) -> Aspect:
    names = [x for x in keys if x not in hints]
    family = vocabulary.families().get(lead)
    commonest = max(names, key=lambda x: len(found[x].units), default=None)
    name = found[commonest].spelling if commonest else ""
    if family and (lead in names or len(names) < len(keys)):
        name = family.names[0]
    # The name comes last among the aliases, so that renaming the aspect loses no word.
    spellings = [found[x].spelling for x in (*names, *(x for x in keys if x in hints))]
    return Aspect(name, (*(x for x in spellings if key_of(x) != key_of(name)), name))
