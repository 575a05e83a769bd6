"""Text normalisation: the one place where a string becomes words, and where each word stood."""

import re
import unicodedata
from collections.abc import Iterator

from dialact.memo import Memo

Words = tuple[str, ...]
Extent = tuple[int, int]  # the start and end of a word, in code points

APOSTROPHES = re.compile("['`\u00b4\u2018\u2019\u02bc]")
_NOISE = re.compile(r"</?[\w-]+>|\[[\w-]+\]|\+\+\w+\+\+|%hesitation|!null|\*delete\*", re.I)
# Letters spelled out, as in "p.m." or "o_k".
_INITIALS = re.compile(r"(?<![^\W_])[^\W\d_](?:[._][^\W\d_])+(?![^\W_])")
# A single hyphen with no word after it marks a cut-off word, and is kept.
_WORD = re.compile(r"[^ -]+(?:-(?![^ ]))?")
# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA")
_UNSPACED_GAP = re.compile("(?<=[\u3040-\u30ff\u3400-\u9fff]) (?=[\u3040-\u30ff\u3400-\u9fff])")
CURRENCY = "[$\u00a2-\u00a5\u20a0-\u20c0]"
_SIGNS = str.maketrans("\u2212\u2044\u066b\u066c", "-/.,")  # minus, fraction, Arabic separators
_FRACTION = re.compile("(?=[\u00bc-\u00be\u2150-\u215e])")  # or one and a half would be 11/2
_HALF_OF_DAY = re.compile(r"(?<=\d[ap])\.m\b")
ADDRESS = re.compile(r"(?<![\w.+-])(\w[\w.+-]*+@[\w-]++(?>(?:\.[\w-]++)+))")
# Words whose symbols are part of their meaning: "-5", "$1,200", "7:30pm", "2027-01-14", "c++".
_SYMBOLIC = re.compile(
    rf"""(?: (?<=[^\W\d])- | (?<![a-z0-9]) (?<!\d[.,:/-]) ) (
        (?:(?<![\w-])-)? (?:{CURRENCY}-?)? (?:(?<![\w.])\.)?
        \d++ (?>(?:(?:[.,:/]|(?:[ap]m)?-{CURRENCY}?)\d++)* (?:[a-z]++|{CURRENCY})?)
        (?![\d\u00c0-\u1fff\uac00-\ud7a3])
      | [a-z]{{1,10}}+ (?:\+\+?+|\#) (?![\w+\#])
    )""",
    re.VERBOSE,
)
# Sorting a longer run of combining marks takes quadratic time, and no language has one (UAX #15).
_LONGEST_RUN = 64
_RUN = re.compile(rf"[^\x00-\x7f]{{{_LONGEST_RUN}}}(?=[^\x00-\x7f])")


def _respace(character: str) -> str:
    # Unicode categories rather than \w, which would split words at their combining marks.
    category = unicodedata.category(character)
    if category[0] == "L" and unicodedata.name(character, "").startswith(_UNSPACED_SCRIPTS):
        return f" {character} "
    if category[0] in "LMN" or character == "-":
        return character
    if category in ("Sc", "So"):  # currency signs and emoji carry meaning
        return f" {character} "
    return "" if category == "Cf" else " "


def plain_words(text: str) -> list[str]:
    """The words of normalised text, cut at every symbol."""
    text = _INITIALS.sub(lambda initials: initials[0][::2], text)
    return _WORD.findall("".join(map(_respace, text)))


def _normal_form(token: str) -> str:
    # A zero-width space, which is dropped later, ends each long run.
    return unicodedata.normalize("NFKC", _RUN.sub("\\g<0>\u200b", token))


def _split_token(token: str) -> Words:
    if token.isascii() and token.isalpha():
        return (token.lower(),)
    # Apostrophes go first, since NFKC turns the acute accent into a space and a mark.
    token = _normal_form(_FRACTION.sub(" ", APOSTROPHES.sub("", token))).casefold()
    token = _NOISE.sub(" ", APOSTROPHES.sub("", _normal_form(token))).translate(_SIGNS)
    token = _HALF_OF_DAY.sub("m", token)
    words: list[str] = []
    # Splitting at a pattern with one group leaves its matches at the odd places.
    for place, part in enumerate(ADDRESS.split(token)):
        for inner, piece in enumerate(["", part] if place % 2 else _SYMBOLIC.split(part)):
            words += [piece] if inner % 2 else plain_words(piece)
    return tuple(words)


TOKEN_WORDS = Memo(_split_token)


def words_of(text: str) -> Words:
    """The words of `text`: lower case, without punctuation, apostrophes or noise tokens."""
    words: list[str] = []
    for token in text.split():
        words += TOKEN_WORDS[token]
    return tuple(words)


def join_words(words: Words) -> str:
    """The words as one string, with no spaces within a script that has none."""
    text = " ".join(words).replace(" '", "").replace("' ", "")  # affixes that were cut off
    return text if text.isascii() else _UNSPACED_GAP.sub("", text)


def _bare(character: str) -> str:
    parts = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    letters = "".join([part for part in parts if not "\u0300" <= part <= "\u036f"])
    return letters.replace("\u0131", "i").translate(_SIGNS)


_BARE = Memo(_bare)


def without_accents(word: str) -> str:
    """What stays of a word however it is accented. Turkish's two i's become one."""
    return word if word.isascii() else "".join([_BARE[character] for character in word])


def _locate(token: str) -> tuple[Extent, ...]:
    """Each word's letters are found again, in order, among the token's own."""
    blanked = _NOISE.sub(lambda noise: " " * len(noise[0]), token)
    parts = [_BARE[character] for character in blanked]
    letters = "".join(parts)
    origins = [position for position, part in enumerate(parts) for _ in part]
    extents, cursor, end = [], 0, 0
    for word in TOKEN_WORDS[token]:
        start = None
        for letter in without_accents(word):
            if (found := letters.find(letter, cursor)) >= 0:
                cursor, end = found + 1, origins[found] + 1
                start = origins[found] if start is None else start
        while end < len(token) and not parts[end]:
            end += 1  # a combining mark belongs to the letter before it
        extents.append((end if start is None else start, end))
    return tuple(extents)


_TOKEN_EXTENTS = Memo(_locate)


def extents_of(text: str) -> tuple[Extent, ...]:
    """Where each of `words_of(text)` stands in `text`."""
    extents, offset = [], 0
    for token in text.split():
        offset = text.index(token, offset)
        for start, end in _TOKEN_EXTENTS[token]:
            extents.append((offset + start, offset + end))
        offset += len(token)
    return tuple(extents)


def located_words(text: str) -> Iterator[tuple[str, int, int]]:
    """Each of `words_of(text)`, with its start and end in `text`."""
    for word, (start, end) in zip(words_of(text), extents_of(text), strict=True):
        yield word, start, end
