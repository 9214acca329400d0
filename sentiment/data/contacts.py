"""Masks e-mail addresses and telephone numbers, keeping every other character in its place."""

import re

MASK = "•"

_AT = r"(?:@|＠|&#0*64;|&#x0*40;|&commat;| ?[\[(]at[\])] ?)"
_DOT = r"(?:\.| ?[\[(]dot[\])] ?)"
_EMAIL = re.compile(
    rf"(?<![\w.+%'-])[\w.+%'-]{{1,64}}{_AT}(?:[\w-]{{1,63}}{_DOT}){{1,6}}[^\W\d_]{{2,24}}",
    re.IGNORECASE,
)
_MAY_HOLD_EMAIL = ("@", "＠", "&#", "&commat;", "at]", "at)")
_GAP = r"[ .\u00a0\u2010-\u2015/()-]"
_SEVEN_DIGITS = re.compile(rf"[0-9](?:{_GAP}{{0,3}}[0-9]){{6}}")
_NUMBER = re.compile(
    rf"(?<![\w$£€#/=])(?<![\w][.-])[+(]{{0,2}}\d(?:{_GAP}{{0,3}}\d){{6,30}}(?![\w/%])"
)
_AMERICAN = re.compile(
    rf"(?<!\d)(?:\+?1{_GAP}{{0,2}})?\(?\d{{3}}{_GAP}{{1,3}}\d{{3}}{_GAP}\d{{4}}(?!\d)"
)
_DATE = re.compile(r"\d{4}([./-])\d\d?\1\d\d?\b|\d\d?([./-])\d\d?\2\d{4}\b|(?:19|20)\d\d\W+\d{4}$")
_CALLED = re.compile(
    r"\b(?:call(?:ed|ing)?|ring|dial|text|reach|contact|tel|(?:tele)?phone|mobile|cell|whatsapp|fax"
    r"|my number)(?: (?:me|us|them|back|number|no|is|at|on))*\W*$",
    re.IGNORECASE,
)
_IDENTIFIED = re.compile(
    r"\b(?:model|serial|s/?n|order|part|item|sku|isbn(?:-1[03])?|asin|upc|ean|ref(?:erence)?|booking"
    r"|tracking|ticket|case|invoice|version|build|error|code|id|score|rs)(?:\W{1,2}(?:number|no|is|was))*\W*$",
    re.IGNORECASE,
)
# Where numbers without a country code are looked up.
_REGIONS = ("US", "GB", "IN", "AU", "DE", "FR")


def masked(text: str) -> str:
    if any(x in text for x in _MAY_HOLD_EMAIL):
        text = _EMAIL.sub(_mask, text)
    return _NUMBER.sub(_without_telephones, text) if _SEVEN_DIGITS.search(text) else text


def _mask(match: re.Match[str]) -> str:
    return MASK * len(match[0])


def _without_telephones(digits: re.Match[str]) -> str:
    """`digits` are a run of numbers, which may also be a date, a price or a model's number."""
    import phonenumbers  # slow to import, and most files hold no such run

    before, run = digits.string[max(digits.start() - 40, 0) : digits.start()], digits[0]
    if _IDENTIFIED.search(before) or _DATE.match(run):
        return run
    if _CALLED.search(before) or run.lstrip("(").startswith("+"):
        return _mask(digits)
    run = _AMERICAN.sub(_mask, run)
    # Elsewhere than in India and America, a number at home starts with 0.
    for region in _REGIONS if run.lstrip("(").startswith("0") else ("US", "IN"):
        for found in phonenumbers.PhoneNumberMatcher(
            run, region, phonenumbers.Leniency.STRICT_GROUPING
        ):
            # Ten digits from a 0, with nothing between them, are more often a book's number.
            digit_count, is_bare = (
                sum(map(str.isdigit, found.raw_string)),
                found.raw_string.isdigit(),
            )
            if digit_count >= 10 + (is_bare and found.raw_string.startswith("0")):
                run = run[: found.start] + MASK * (found.end - found.start) + run[found.end :]
    return run
