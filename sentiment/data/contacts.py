"""Masks e-mail addresses and telephone numbers, keeping every other character in its place."""

import re

MASK = "•"

_USER = r"(?<![\w.+%'-])[\w.+%'-]{1,64}"
_AT = r"(?:\\?@ ?|%40|＠|&#0*64;|&#x0*40;|&commat;| ?[\[(]at[\])] ?)"
_DOT = r"(?:\.| ?[\[(]dot[\])] ?)"
_PROVIDERS = ("gmail", "yahoo", "hotmail", "outlook", "icloud")
_EMAIL = re.compile(
    # Not "4K@60fps.The", where a sentence follows.
    rf"{_USER}{_AT}(?:[\w-]{{1,63}}{_DOT}){{1,6}}(?:com|net|org|(?-i:[a-z]{{2}}|[A-Z]{{2}}))[a-z]{{0,22}}"
    # Spelt out more loosely, it could be "bought at example.com", unless it names a mail service.
    rf"|{_USER} ?(?:@| at ) ?(?:{'|'.join(_PROVIDERS)}) ?(?:[.,]| dot ) ?com?\b(?:\.[a-z]{{2}}\b)?",
    re.IGNORECASE,
)
# Each with a rare character of its own, which is far quicker to look for.
_MAY_HOLD_EMAIL = {
    "@": "@",
    "＠": "＠",
    "%40": "%",
    "&#": "#",
    "&commat;": "&",
    "at]": "]",
    "at)": ")",
}

_GAP = r"[ .\u00a0\u2010-\u2015/()-]"
_NOT_DIGITS = bytes(range(256)).translate(None, b"0123456789")
_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_MAY_BE_GAPS = b" ./()-" + bytes(range(128, 256))
_NUMBER = re.compile(rf"(?<![\w$£€=])[+(]{{0,2}}\d(?:{_GAP}{{0,3}}\d){{6,30}}(?=x\d|[^\w%]|$)")
_AMERICAN = re.compile(
    rf"(?<!\d)(?:\+?1{_GAP}{{0,2}})?\(?[2-9]\d\d{_GAP}{{1,3}}\d{{3}}{_GAP}\d{{4}}(?!\d)"
)
_DATES_OR_AMOUNTS = re.compile(
    r"\d{4}([./-])\d\d?\1\d\d?\b|\d\d?([./-])\d\d?\2(?:\d{4}\b|\d\d(?: |$))"
    r"|(?:19|20)\d\d\W+\d{4}$|[1-9]\d*0(?:\W+[1-9]\d*00)+$|\d\d?\.\d\d\W+\d\d?\.\d\d$"
)
# What the words before a number say of it.
_IS = r"(?:\W{1,2}(?:me|us|them|back|number|no|is|was|at|on))*\W*$"
_CALLED = re.compile(
    r"\b(?:call(?:ed|ing)?|ring|dial|text|reach|contact|tel|ph|(?:tele)?phone|mob(?:ile)?|cell|fax"
    rf"|whatsapp|wa\.me|my number){_IS}",
    re.IGNORECASE,
)
_OF_A_PRODUCT = re.compile(
    rf"\b(?:model|serial|s/?n|part|sku|isbn(?:-1[03])?|upc|ean){_IS}", re.IGNORECASE
)
_OF_A_PURCHASE = re.compile(
    rf"[#/]$|\w-$|\b(?:order|item|ref(?:erence)?|booking|tracking|ticket|case|invoice|code|id){_IS}",
    re.IGNORECASE,
)
# Where numbers without a country code are looked up.
_REGIONS = ("US", "GB", "IN", "AU", "NZ", "IE", "DE", "FR")


def masked(text: str) -> str:
    if not text:
        return text
    if _may_hold_an_address(text):
        text = _EMAIL.sub(_mask, text)
    return _NUMBER.sub(_without_telephones, text) if _may_hold_a_number(text) else text


def _may_hold_a_number(text: str) -> bool:
    """Far quicker than the search: few texts have seven digits, and fewer have them together."""
    encoded = text.encode(errors="replace")
    has_seven = len(encoded.translate(None, _NOT_DIGITS)) >= 7
    return has_seven and b"0" * 7 in encoded.translate(_AS_ZEROS, _MAY_BE_GAPS)


def _may_hold_an_address(text: str) -> bool:
    for sign, rare in _MAY_HOLD_EMAIL.items():
        if rare in text and sign in text:
            return True
    return " at " in (lower := text.lower()) and any(map(lower.__contains__, _PROVIDERS))


def _mask(match: re.Match[str]) -> str:
    return MASK * len(match[0])


def _without_telephones(digits: re.Match[str]) -> str:
    """`digits` are a run of numbers, which may also be a date, a price or a model's number."""
    import phonenumbers  # slow to import, and most files hold no such run

    before, run = digits.string[max(digits.start() - 40, 0) : digits.start()], digits[0]
    if _OF_A_PRODUCT.search(before) or _DATES_OR_AMOUNTS.match(run.lstrip("(")):
        return run
    if _CALLED.search(before) or run.lstrip("(").startswith("+"):
        return _mask(digits)
    run = _AMERICAN.sub(_mask, run)
    if _OF_A_PURCHASE.search(before):
        return run
    # In most other countries, a number at home starts with 0.
    for region in _REGIONS if run.lstrip("(").startswith("0") else ("US", "IN", "BR"):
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
