"""A language's table of the words that change a value. `modifiers.toml` explains it."""

from functools import cache

import msgspec

from dialact.input.tokens import Words
from dialact.slots.kinds import VALUE_TYPES
from dialact.slots.typed.language import read_table
from dialact.slots.typed.phrases import Phrases
from dialact.slots.typed.ranges import range_words

HARMLESS, RECURRENCE = "harmless", "recurrence"


class _Table(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    links: frozenset[str] = frozenset()
    comparing: frozenset[str] = frozenset()
    joiners: frozenset[str] = frozenset()
    alternatives: frozenset[str] = frozenset()
    clock_leads: frozenset[str] = frozenset()
    stay_leads: frozenset[str] = frozenset()
    code_words: frozenset[str] = frozenset()
    groups: frozenset[str] = frozenset()
    idle: frozenset[str] = frozenset()
    counting: frozenset[str] = frozenset()
    scheduling: frozenset[str] = frozenset()
    prepositions: frozenset[str] = frozenset()
    vague_prepositions: frozenset[str] = frozenset()
    determiners: frozenset[str] = frozenset()
    closers: frozenset[str] = frozenset()
    nights: frozenset[str] = frozenset()
    mornings: frozenset[str] = frozenset()
    evenings: frozenset[str] = frozenset()
    before: dict[str, dict[str, str]] = {}
    after: dict[str, dict[str, str]] = {}


def _of_type(kind: str, bounds: dict[str, str], tables: dict[str, dict[str, str]]) -> Phrases:
    own = [table for types, table in tables.items() if kind in types.split()]
    return Phrases(*([bounds] if own else []), *own)


class Modifiers:
    """A language without a table has no modifiers."""

    def __init__(self, language: str) -> None:
        self._language = language
        self.words = table = msgspec.convert(read_table("modifiers").get(language, {}), _Table)
        ranges = {str(kind): range_words(language, kind) for kind in VALUE_TYPES}
        self.before = {k: _of_type(k, r.bounds_before, table.before) for k, r in ranges.items()}
        self.after = {k: _of_type(k, r.bounds_after, table.after) for k, r in ranges.items()}
        sides = (*self.before.values(), *self.after.values())
        self.vocabulary = frozenset(w for side in sides for w in side.words(except_of=HARMLESS))

    def is_old_value(self, words: Words, start: int) -> bool:
        start -= start > 0 and words[start - 1] in self.words.determiners
        return range_words(self._language, "date").is_old_value(words, start)

    def any_after(self, words: Words, kind: str) -> bool:
        """Whether the words have a phrase that would change a value of that type before it."""
        places = range(len(words)) if kind in self.after else ()
        found = filter(None, (self.after[kind].after(words, place) for place in places))
        return any(each[0] != HARMLESS for each in found)

    def are_one_value(
        self, words: Words, first: tuple[int, int], second: tuple[int, int], kind: str
    ) -> bool:
        """Whether two values of a type belong together: "5 to 6 pm", "$20 less $5"."""
        if kind not in self.before:
            return False
        around = range_words(self._language, kind).around(words, *first)
        modifier = self.before[kind].before(words, second[0])
        is_modified = modifier and modifier[0] != HARMLESS and modifier[1] == first[1]
        return bool(is_modified or (around and 0 <= second[0] - around[1] <= 1))


modifiers_of = cache(Modifiers)
