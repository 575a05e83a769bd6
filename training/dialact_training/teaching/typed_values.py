"""Words for random typed values, and the language whose number words a data set uses."""

import re
import string
from collections import Counter
from collections.abc import Iterable
from functools import cache
from random import Random

from dialact.errors import DataError
from dialact.input.tokens import Words, extents_of, words_of
from dialact.slots.kinds import PatternKind, TypeOptions, ValueType
from dialact.slots.typed import PatternFinder, parse_typed
from dialact.slots.typed.expression import ATOM
from dialact.slots.typed.language import load_language, read_table

_TRIES = 50
_FIELD = re.compile(r"<([^<>]+)>")
_RANGE = re.compile(r"(~?)(\d+)-(\d+)(th)?")
_CHARACTERS = string.digits + string.ascii_lowercase + " " + string.punctuation
_EXTRA_REPEATS = 5  # for "+", "*" and "{2,}"

# The least share of a data set's words that are a language's common words. English is the default,
# and needs less. Below the sample's size, or in lists of keywords, having none shows nothing.
_ENGLISH_SHARE, _OTHER_SHARE = 0.04, 0.12
_TELLING_WORDS, _TELLING_LENGTH = 60, 2.5
_FOREIGN_LETTERS = 0.1


def guess_language(sentences: Iterable[Words]) -> str:
    """The code of a language whose number words can be read, or "und" for any other."""
    lines = list(sentences)
    counts = Counter(word for words in lines for word in words if not word[0].isdecimal())
    total = counts.total()
    if not total:
        return "en"
    signs = {code: table["common_words"] for code, table in read_table("others").items()}
    signs["en"] = read_table("drawn")["english_signs"]
    shares = {code: sum(counts[word] for word in words) / total for code, words in signs.items()}
    best = max(shares, key=lambda code: (shares[code], code == "en"))
    if best != "en" and shares[best] >= _OTHER_SHARE and sum(w in counts for w in signs[best]) > 2:
        return best
    if shares["en"] >= _ENGLISH_SHARE:
        return "en"
    foreign = sum(count for word, count in counts.items() if word.isalpha() and not word.isascii())
    telling = total >= max(_TELLING_WORDS, _TELLING_LENGTH * len(lines))
    return "und" if telling or foreign > _FOREIGN_LETTERS * total else "en"


def draw_value(
    kind: ValueType | PatternKind,
    chance: Random,
    language: str = "en",
    options: TypeOptions | None = None,
) -> str:
    """Words for a random value of `kind`, spoken or written, that are read back as one."""
    options = options or TypeOptions()
    for _ in range(_TRIES):
        if isinstance(kind, PatternKind):
            text = _draw_code(kind.pattern, chance, language)
            words, finder = words_of(text), _pattern_finder(kind.pattern, language)
            found = finder.with_written(finder.find(words), text, extents_of(text))
            if any(match.end - match.start == len(words) for match in found):
                return text
        else:
            forms = read_table("drawn")["en" if language == "en" else "any"]
            if kind not in forms:
                raise DataError(f"the type {kind} is read only in English")
            own = f"{kind}_range" if options.ranges else f"{options.tense}_{kind}"
            text = _fill(
                f"<{own if own in forms and chance.random() < 0.6 else kind}>", forms, chance
            )
            if parse_typed(words_of(text), kind, language, ranges=options.ranges):
                return text
    name = f"the pattern {kind.pattern!r}" if isinstance(kind, PatternKind) else kind
    raise DataError(f"no words that a caller could say or type were found to fit {name}")


def _fill(form: str, forms: dict[str, list[str]], chance: Random) -> str:
    def field(found: re.Match[str]) -> str:
        if "|" in (name := found[1]):
            return chance.choice(name.split("|"))
        if not (numbers := _RANGE.fullmatch(name)):
            return _fill(chance.choice(forms[name]), forms, chance)
        either, least, most, ordinal = numbers.groups()
        value = chance.randint(int(least), int(most))
        if either and chance.random() < 0.6:
            return _spoken(value, ordinal=bool(ordinal))
        return str(value).zfill(len(least)) + (_ordinal_mark(value) if ordinal else "")

    return " ".join(_FIELD.sub(field, form).split())


def _ordinal_mark(value: int) -> str:
    return "th" if 10 < value % 100 < 14 else {1: "st", 2: "nd", 3: "rd"}.get(value % 10, "th")


def _spoken(value: int, *, ordinal: bool = False) -> str:
    """A number below 100, in English."""
    numbers = load_language("en").numbers
    assert numbers is not None
    table = numbers.ordinals if ordinal else numbers.cardinals
    word = next((word for word, listed in table.items() if listed == value), None)
    return word or f"{_spoken(value - value % 10)} {_spoken(value % 10, ordinal=ordinal)}"


_pattern_finder = cache(PatternFinder)


@cache
def _characters(atom: str) -> str:
    import re2

    return "".join(filter(re2.compile(f"(?i){atom}").fullmatch, _CHARACTERS))


def _draw_code(pattern: str, chance: Random, language: str) -> str:
    code = _sample(ATOM.findall(pattern)[::-1], chance)[0]
    style = chance.random()
    if style < 0.4 or not re.fullmatch(r"[\w -]*", code):
        return code
    if style < 0.6:
        return " ".join(re.findall(r"\d+|[^\d\s-]+", code))
    characters = [character for character in code if character not in " -"]
    spoken = language == "en" and style > 0.7
    return " ".join(_spoken(int(c)) if spoken and c.isdecimal() else c for c in characters)


def _sample(items: list[tuple[str, str]], chance: Random) -> tuple[str, str]:
    """A text for the group whose atoms end `items`, which it uses up, and the group's repeat."""
    branches = [""]
    while items:
        atom, repeat = items.pop()
        if atom == ")":
            return chance.choice(branches), repeat
        if atom == "|":
            branches.append("")
        elif atom[0] == "(" and atom[-1] != ")":
            inside = items.copy()
            _, repeat = _sample(items, chance)
            branches[-1] += "".join(
                _sample(inside.copy(), chance)[0] for _ in _times(repeat, chance)
            )
        elif characters := _characters(atom):
            plain = "".join(filter(str.isalnum, characters)) or characters
            branches[-1] += "".join(chance.choice(plain) for _ in _times(repeat, chance))
    return chance.choice(branches), ""


def _times(repeat: str, chance: Random) -> range:
    counts = {"": "1", "?": "0,1", "*": "0,", "+": "1,"}.get(repeat[:1], repeat.strip("{}?"))
    least, comma, most = counts.partition(",")
    low = int(least or 0)
    return range(chance.randint(low, int(most or low + _EXTRA_REPEATS) if comma else low))
