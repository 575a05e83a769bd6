"""Finds the phrase of a table that stands just before or just after some place."""

from collections.abc import Mapping

from dialact.input.tokens import Words


class Phrases:
    """Phrases with their labels, from tables that join each label's phrases by commas."""

    def __init__(self, *tables: Mapping[str, str]) -> None:
        self._labels = {
            tuple(phrase.split()): label
            for table in tables
            for label, phrases in table.items()
            for phrase in phrases.split(",")
            if phrase.strip()
        }
        self._longest = max(map(len, self._labels), default=0)
        self._firsts = {phrase[0] for phrase in self._labels}
        self._lasts = {phrase[-1] for phrase in self._labels}

    def words(self, *, except_of: str) -> set[str]:
        """The words of all phrases, apart from those with that label."""
        return {w for phrase, label in self._labels.items() if label != except_of for w in phrase}

    def before(self, words: Words, end: int) -> tuple[str, int] | None:
        """The label and start of the longest phrase that ends at `end`."""
        if end > 0 and words[end - 1] in self._lasts:
            for start in range(max(end - self._longest, 0), end):
                if label := self._labels.get(words[start:end]):
                    return label, start
        return None

    def after(self, words: Words, start: int) -> tuple[str, int] | None:
        """The label and end of the longest phrase that starts at `start`."""
        if start < len(words) and words[start] in self._firsts:
            for end in range(min(start + self._longest, len(words)), start, -1):
                if label := self._labels.get(words[start:end]):
                    return label, end
        return None
