"""Text normalisation: the one place where a string becomes words."""

import re
import unicodedata

from dialact.memo import Memo

Words = tuple[str, ...]

_NOISE = re.compile(r"</?[\w-]+>|\[[\w-]+\]|\+\+\w+\+\+|%hesitation|!null|\*delete\*")
_APOSTROPHES = re.compile("['`\u00b4\u2018\u2019\u02bc]")
# Letters spelled out, as in "p.m." or "o_k".
_INITIALS = re.compile(r"(?<![^\W_])[^\W\d_](?:[._][^\W\d_])+(?![^\W_])")
# A single hyphen with no word after it marks a cut-off word, and is kept.
_WORD = re.compile(r"[^ -]+(?:-(?![^ ]))?")
# Chinese and Japanese have no spaces, so each of their characters is a word.
_UNSPACED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA")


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


def _split_token(token: str) -> Words:
    # Apostrophes go first, since NFKC turns the acute accent into a space and a mark.
    token = unicodedata.normalize("NFKC", _APOSTROPHES.sub("", token)).casefold()
    token = _NOISE.sub(" ", _APOSTROPHES.sub("", unicodedata.normalize("NFKC", token)))
    token = _INITIALS.sub(lambda initials: initials[0][::2], token)
    return tuple(_WORD.findall("".join(map(_respace, token))))


TOKEN_WORDS = Memo(_split_token)


def words_of(text: str) -> Words:
    """The words of `text`: lower case, without punctuation, apostrophes or noise tokens."""
    words: list[str] = []
    for token in text.split():
        words += TOKEN_WORDS[token]
    return tuple(words)
