"""Phones of English words, looked up lazily in a table built from the CMU dictionary."""

import mmap
from bisect import bisect_left
from functools import cache
from pathlib import Path

import dialact_models
from dialact.memo import Memo

# The table is sorted lines of a word, a space, and one letter for each phone.
TABLE = Path(dialact_models.__file__).parent / "pronunciations" / "cmudict.txt"
_ARPABET = (
    "AA AE AH AO AW AY B CH D DH EH ER EY F G HH IH IY JH K L M N NG OW OY P R S SH T TH UH UW "
    "V W Y Z ZH"
)
PHONE_BY_LETTER = dict(
    zip("a@^cWYbCdDERefghIiJklmnGoOprsStTUuvwyzZ", _ARPABET.split(), strict=True)
)


@cache
def _table() -> mmap.mmap:
    with TABLE.open("rb") as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _line_at(offset: int) -> bytes:
    table = _table()
    return table[table.rfind(b"\n", 0, offset) + 1 : table.find(b"\n", offset)]


def _look_up(word: str) -> tuple[str, ...]:
    key = word.encode() + b" "
    last = len(_table()) - 1
    line = _line_at(bisect_left(range(last), key, key=_line_at))
    if not line.startswith(key):
        return (word,)  # stands for itself, so that n-grams do not bridge it
    return tuple(PHONE_BY_LETTER[letter] for letter in line[len(key) :].decode())


PHONES = Memo(_look_up)
