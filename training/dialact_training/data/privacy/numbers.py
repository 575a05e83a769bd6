"""Finds card, account and phone numbers in text, whether written in digits or spoken."""

import re
from collections.abc import Container, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from dialact.input.tokens import ADDRESS, CURRENCY

_DIGIT_NAMES = [
    names.split()
    for names in (
        "zero one two three four five six seven eight nine",
        "cero uno dos tres cuatro cinco seis siete ocho nueve",
        "zéro un deux trois quatre cinq six sept huit neuf",
        "null eins zwei drei vier fünf sechs sieben acht neun",
        "zero uno due tre quattro cinque sei sette otto nove",
        "zero um dois três quatro cinco seis sete oito nove",
        "nul een twee drie vier vijf zes zeven acht negen",
    )
]
_TEENS = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_SINGLES = {name: str(digit) for names in _DIGIT_NAMES for digit, name in enumerate(names)}
_SINGLES |= {"oh": "0", "o": "0", "nought": "0", "zwo": "2", "meia": "6"}
_REPEATS = {"double": 2, "triple": 3, "treble": 3}
NUMBER_WORDS = {
    **_SINGLES,
    **{name: f"1{digit}" for digit, name in enumerate(_TEENS.split())},
    **{name: f"{digit}0" for digit, name in enumerate(_TENS.split(), 2)},
    "hundred": "00",
}

_LEAST_DIGITS = 7  # a local phone number; one fewer counts if they are written as one word
_LEAST_SPOKEN_SINGLY = 5  # fewer, as in "nineteen ninety nine seven thirty", is no dictation...
_SURELY_PRIVATE = 10  # ...unless there are this many digits
_MOST_BESIDE_ORDINARY = 4
_MOST_ORDINARY = 14  # a date, a time and a count
_LEAST_PART = 3  # digits, for a number to be taken as a part of the next, a few words on

MASK = "\0"  # written over what is not private, so that offsets stay and no number spans it

_GROUP = re.compile(
    rf"""\d+ | \b(?:
        (?P<repeat>{"|".join(_REPEATS)}) \s (?P<repeated>\d|{"|".join(_SINGLES)})
      | (?P<tens>{_TENS.replace(" ", "|")}) [\s-] (?P<units>{"|".join(_DIGIT_NAMES[0][1:])})
      | (?P<word>{"|".join(NUMBER_WORDS)})
    )\b""",
    re.VERBOSE | re.IGNORECASE,
)
_GAP = re.compile(
    r"(?:[^\w\0]|_){1,4}|\s+|[a-z]{1,4}|\W{1,3}(?:uh|um|er|erm|dash|hyphen|dot)\W{1,3}",
    re.IGNORECASE,
)
_FEW_WORDS = re.compile(r"[^\w\0]*+(?:[^\W\d]++[^\w\0]*+){0,4}")
_LINKING_WORDS = re.compile(
    r"""[^\w\0]*+(?:(?:and|then|next|followed|by|after|that|space|slash|stroke|uh|um|er|erm
    |y|luego|et|puis|und|dann|e|poi|depois|en|dan)\b[^\w\0]*+){1,4}""",
    re.VERBOSE | re.IGNORECASE,
)
_DASHES = re.compile("[\u2010-\u2015\u2212]")
_DAY, _MONTH, _YEAR = r"(?:[012]?\d|3[01])", r"(?:0?[1-9]|1[012])", r"(?:19|20)\d\d"
_HOUR = r"(?:[01]?\d|2[0-4])"
# A currency does not vouch for a long number: "from account 87654329 euros 50".
_AMOUNT = r"(?:\d{1,3}(?:[.,]\d{3}){1,2}|\d{1,5})(?:[.,]\d\d?)?"
_WHOLE = r"(?<!\d)(?<!\d[.,/:-])(?:{})(?![.,/:-]?\d)"
# These are what they seem wherever they stand...
_UNMISTAKABLE = re.compile(
    _WHOLE.format(
        rf"""{_YEAR}[-/.]{_MONTH}[-/.]{_DAY} (?:T[\d:.+-]+)? | {_DAY}[-/.]{_DAY}[-/.]{_YEAR}
        | {_DAY}/{_DAY}(?:/\d\d)? | {_HOUR}(?::[0-5]\d){{1,2}} (?:-{_HOUR}:[0-5]\d)?
        | {_HOUR}(?:[.\s][0-5]\d)?\s?[ap]\.?m\b | {_DAY}(?:st|nd|rd|th)\b
        | {CURRENCY}\s?{_AMOUNT} | [1-9]\d{{0,2}}(?:,\d{{3}}){{1,3}}(?:\.\d\d?)?
        | (?<!\d\s){_AMOUNT}\s?(?:{CURRENCY}|(?:dollars?|euros?|pounds?|usd|eur|gbp)\b)"""
    ),
    re.VERBOSE | re.IGNORECASE,
)
# ...and these may be part of a longer number, so they count only if little else is there.
_ORDINARY = re.compile(
    _WHOLE.format(
        rf"""(?:{_DAY}\s{_MONTH}\s|{_MONTH}\s{_DAY}\s|{_DAY}[.,\s]\s?){_YEAR}
        | {_YEAR}\s{_MONTH}\s{_DAY} | {_YEAR}(?:\s?[/-]\s?|\s){_YEAR} | {_YEAR}[/-]\d\d
        | (?:{_DAY}[-.]{_MONTH}|{_MONTH}[-.]{_DAY})[-.]\d\d
        | {_HOUR}\.[0-5]\d-{_HOUR}\.[0-5]\d | \d{{1,7}}[.,]\d\d?
        | [1-9]\d{{0,2}}(?:[.\s]\d{{3}})?[.\s]?000 | [1-9]\d{{0,2}}0{{4,6}}
        | [1-9]\d{{0,3}}00(?:-[1-9]\d{{0,3}}00)?"""
    ),
    re.VERBOSE,
)
_SPOKEN_YEAR = re.compile("twenty twenty|nineteen [a-z]+ty", re.IGNORECASE)


class Group(NamedTuple):
    """Digits that are written together, or the words of one step in saying a number."""

    start: int
    end: int
    digits: str
    spoken: bool


class Run(NamedTuple):
    """Groups with nothing but separators between them."""

    groups: Sequence[Group]
    private: bool

    @property
    def digits(self) -> str:
        return "".join([group.digits for group in self.groups])


def _group(match: re.Match[str]) -> Group:
    # A match may hold a letter, such as the dotless i, that only `re` takes for an ASCII one.
    def digits(name: str) -> str:
        return NUMBER_WORDS.get(
            match[name].casefold(), match[name] if match[name].isdigit() else "0"
        )

    if match["repeat"]:
        said = digits("repeated") * _REPEATS.get(match["repeat"].casefold(), 2)
    elif match["tens"]:
        said = digits("tens")[0] + digits("units")
    else:
        said = digits("word") if match["word"] else match[0]
    return Group(*match.span(), "".join([str(int(each)) for each in said]), not match[0].isdigit())


def _is_private(text: str, groups: Sequence[Group]) -> bool:
    written = text[groups[0].start : groups[-1].end]
    count = sum(len(group.digits) for group in groups)
    if count < _LEAST_DIGITS - (" " not in written):
        return False
    if all(group.spoken for group in groups):
        singly = sum(len(group.digits) for group in groups if len(set(group.digits)) == 1)
        dated = count <= _MOST_ORDINARY and _SPOKEN_YEAR.search(written)
        return singly >= _LEAST_SPOKEN_SINGLY or (count >= _SURELY_PRIVATE and not dated)
    ordinary = sum(map(str.isdigit, "".join(_ORDINARY.findall(written))))
    return count - ordinary > _MOST_BESIDE_ORDINARY or count > _MOST_ORDINARY


def _dictated_digits(text: str, run: Run) -> int:
    """How many digits a run adds to a number that is given in parts. A year or a sum adds none."""
    written = text[run.groups[0].start : run.groups[-1].end]
    ordinary = _ORDINARY.fullmatch(written) or re.fullmatch(_YEAR, written)
    counted = _SPOKEN_YEAR.search(written) or "hundred" in written.casefold()
    return 0 if (ordinary or counted) and not run.private else len(run.digits)


def _chains(text: str, runs: Sequence[Run]) -> list[list[Run]]:
    """Runs that may be parts of one number, as in "4012 and then 8888" or "617, number 5550"."""
    chains = [[run] for run in runs[:1]]
    for before, run in pairwise(runs):
        long = min(len(before.digits), len(run.digits)) >= _LEAST_PART
        gap = text[before.groups[-1].end : run.groups[0].start]
        if (_FEW_WORDS if long else _LINKING_WORDS).fullmatch(gap):
            chains[-1].append(run)
        else:
            chains.append([run])
    return chains


def runs_in(text: str, public: Container[str] = ()) -> Iterator[Run]:
    """The numbers of `text`, but for dates, times, sums of money and the digits in `public`."""
    text = _UNMISTAKABLE.sub(lambda match: MASK * len(match[0]), _DASHES.sub("-", text))
    runs: list[list[Group]] = []
    for group in map(_group, _GROUP.finditer(text)):
        if group.digits in public:
            continue
        if runs and _GAP.fullmatch(text, runs[-1][-1].end, group.start):
            runs[-1].append(group)
        else:
            runs.append([group])
    found = (Run(groups, _is_private(text, groups)) for groups in runs)
    for chain in _chains(text, [run for run in found if run.digits not in public]):
        if not chain[1:] or sum(_dictated_digits(text, run) for run in chain) < _LEAST_DIGITS:
            yield from chain
        elif any(run.private for run in chain):
            # A whole number stays apart, so that it has the same stand-in as in other turns.
            yield from (Run(run.groups, len(run.digits) >= _LEAST_PART) for run in chain)
        else:
            yield Run([group for run in chain for group in run.groups], True)


def may_be_private(words: Sequence[str]) -> bool:
    """A quick test of lower-case words, which nearly every turn fails."""
    letters = "".join(words)
    if letters.isalpha() and NUMBER_WORDS.keys().isdisjoint(words):
        return False
    # No word says more than two digits, if "triple" counts as a word too.
    spoken = sum(map(NUMBER_WORDS.__contains__, words)) + sum(map(_REPEATS.__contains__, words))
    return "@" in letters or sum(map(str.isdigit, letters)) + 2 * spoken >= _LEAST_DIGITS - 1


def secrets_in(text: str) -> set[str]:
    """The digits of each private number, and each e-mail address."""
    numbers = {run.digits for run in runs_in(text) if run.private}
    return numbers | set(ADDRESS.findall(text.lower()))


def digit_names(text: str) -> list[str]:
    """The names of 0 to 9, in the language whose digits `text` has most of."""
    words = re.findall(r"\w+", text.casefold())
    return max(_DIGIT_NAMES, key=lambda names: sum(word in names for word in words))
