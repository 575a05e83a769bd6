"""Builds the pronunciation table: `python -m dialact_training.data.pronunciations cmudict.dict`."""

import sys
from collections.abc import Iterable
from pathlib import Path

from dialact.features.phones import PHONE_BY_LETTER, TABLE
from dialact.input.tokens import words_of


def build_table(entries: Iterable[str]) -> bytes:
    """Keep each word's first pronunciation, without stress, under its normalised spelling."""
    letter = {phone: letter for letter, phone in PHONE_BY_LETTER.items()}
    table: dict[str, str] = {}
    for entry in entries:
        spelling, *phones = entry.partition("#")[0].split()
        words = words_of(spelling)
        # "were" is the word as it is spelled, so it wins over "we're".
        if len(words) == 1 and (words[0] == spelling or words[0] not in table):
            table[words[0]] = "".join(letter[phone.rstrip("012")] for phone in phones)
    return b"".join(sorted(f"{word} {phones}\n".encode() for word, phones in table.items()))


if __name__ == "__main__":
    TABLE.write_bytes(build_table(Path(sys.argv[1]).read_text(encoding="utf-8").splitlines()))
