"""The mentions that lists, typed parsers and patterns propose in a hypothesis."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property

from msgspec import Struct

from dialact.input.tokens import Extent, Words, join_words, words_of
from dialact.input.turn import Hypothesis
from dialact.result import Resolved
from dialact.slots.affixes import Affixes, Splitter
from dialact.slots.kinds import VALUE_TYPES, PatternKind, SlotKind, TypeOptions, ValueType
from dialact.slots.listed import Lexicon, ListedValue, Listing
from dialact.slots.typed import PatternFinder, TypedFinder, TypedMatch, parse_typed

_REACH = 6  # words
_SHORT = 40  # words
_COUNTED_TYPES = ("number", "money", "digits")  # a fragment of one of these is another quantity


class Mention(Struct, gc=False):
    """What is known of some words before their surroundings are read."""

    listed: dict[str, str]  # the listed value in each slot
    typed: dict[str, TypedMatch]  # by type, or by slot for a pattern
    exact: bool = True  # False if the words only sound like the listed values
    nested: bool = False  # whether it lies within a longer typed value
    # What it would be listed as, were it no part of a longer value. That is no evidence for it.
    shadowed: dict[str, str] | None = None


class Sentence(Struct, gc=False):
    """A hypothesis with its mentions, by the (start, end) of their words."""

    hypothesis: Hypothesis
    words: Words
    mentions: dict[tuple[int, int], Mention]
    extents: tuple[Extent, ...] | None = None  # of `words` in the text; found when first needed

    def before_possessive(self, start: int, end: int, slot: str) -> int:
        """The end of a span, less the "'s" of a value that is listed without it."""
        stem = self.mentions.get((start, end - 1))
        return end - bool(stem and slot in stem.listed and self.words[end - 1][0] == "'")

    def extent(self, start: int, end: int) -> Extent:
        if self.extents is None:
            words, text = self.words, self.hypothesis.said()
            if (
                len(words) < _SHORT and text.isascii() and text.lower() == " ".join(words)
            ):  # as most recognisers write
                last = len(" ".join(words[:end]))
                return last - len(" ".join(words[start:end])), last
            self.extents = self.hypothesis.locate()
        return self.extents[start][0], self.extents[end - 1][1]


class Slots(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    """A model's slots, and all that proposes values for them."""

    kinds: dict[str, SlotKind]
    values: tuple[ListedValue, ...] = ()
    types: tuple[ValueType, ...] = ()  # that are looked for: as values, or as evidence of them
    affixes: Affixes = Affixes()
    language: str = "en"
    # Words that a typed slot's labels leave out at the start of a value: "the" of "the 5th".
    unmarked: dict[str, tuple[str, ...]] = {}
    # Phrases such as "not" and "instead of", unless training had them before wanted values.
    negators: tuple[str, ...] = ()
    prohibitions: tuple[str, ...] = ()  # those of them that reach several words on: "don't"
    region: str | None = None  # "US" of "en-US"
    options: dict[str, TypeOptions] = {}  # by slot

    def __post_init__(self) -> None:
        if any(each.slot not in self.kinds for each in self.values):
            raise ValueError("a listed value has an unknown slot")
        self._patterns  # noqa: B018 (a bad pattern is a ValueError now, not on a turn)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.values)

    @cached_property
    def typed(self) -> TypedFinder:
        return TypedFinder(self.types, self.language)

    @cached_property
    def _patterns(self) -> dict[str, PatternFinder]:
        return {
            slot: PatternFinder(kind.pattern, self.language)
            for slot, kind in self.kinds.items()
            if isinstance(kind, PatternKind)
        }

    @cached_property
    def _splitter(self) -> Splitter:
        return Splitter(self.lexicon.words, self.affixes)

    @cached_property
    def _lists_digits(self) -> bool:
        listed = (each for each in self.values if self.kinds[each.slot] == "list")
        return any(word.isdigit() for each in listed for words in each.said_as() for word in words)

    @cached_property
    def type_of(self) -> dict[str, str]:
        """For each typed slot, the key of its matches in `Mention.typed`."""
        return {
            slot: kind if isinstance(kind, str) else f"pattern of {slot}"
            for slot, kind in self.kinds.items()
            if kind not in ("list", "text")
        }

    @cached_property
    def _typed_values(self) -> set[tuple[str, str]]:
        return {(each.slot, each.value) for each in self.values if each.slot in self.type_of}

    def read(self, hypothesis: Hypothesis) -> Sentence:
        words, extents = self._splitter.split(hypothesis)
        mentions: dict[tuple[int, int], Mention] = {}
        if self.lexicon.openers.isdisjoint(words):
            if not self.type_of and not self.types:
                return Sentence(hypothesis, words, mentions, extents)
        else:
            for start, end, listing in self.lexicon.find(words):
                mentions[start, end] = Mention(listing.values, {}, listing.exact)
        matches = self.typed.find(words) if self.types else []
        if matches:
            self._add_typed(mentions, words, matches)
        for slot, pattern in self._patterns.items():
            for match in pattern.find(words):
                mention = mentions.setdefault((match.start, match.end), Mention({}, {}))
                mention.typed[self.type_of[slot]] = match
        if len(mentions) > 1:
            self._mark_fragments(mentions)
        return Sentence(hypothesis, words, mentions, extents)

    def _add_typed(
        self, mentions: dict[tuple[int, int], Mention], words: Words, matches: list[TypedMatch]
    ) -> None:
        if self._lists_digits:
            for start, end, listing in self._listed_in_digits(words, matches):
                mentions.setdefault((start, end), Mention(listing.values, {}, listing.exact))
        for match in matches:
            mention = mentions.setdefault((match.start, match.end), Mention({}, {}))
            mention.typed[match.type] = match

    def _listed_in_digits(
        self, words: Words, matches: list[TypedMatch]
    ) -> Iterator[tuple[int, int, Listing]]:
        """The listed phrases that are found once numbers are written in digits."""
        numbers = {match.start: match for match in matches if match.type == "number"}
        if all(words[start : match.end] == (match.key,) for start, match in numbers.items()):
            return
        rewritten, starts = [], [0]
        while (position := starts[-1]) < len(words):
            number = numbers.get(position)
            rewritten.append(number.key if number else words[position])
            starts.append(number.end if number else position + 1)
        for start, end, listing in self.lexicon.find(rewritten):
            yield starts[start], starts[end], listing

    def _mark_fragments(self, mentions: dict[tuple[int, int], Mention]) -> None:
        """A list does not propose a part of a longer value: "blue" of "navy blue"."""
        for (start, end), whole in mentions.items():
            if end - start == 1 or not whole.exact:
                continue
            counted = whole.typed and not whole.typed.keys().isdisjoint(_COUNTED_TYPES)
            for first in range(start, end):
                for last in range(first + 1, end + (first > start)):
                    if part := mentions.get((first, last)):
                        part.nested |= bool(whole.typed and (counted or part.typed))
                        if not whole.listed.keys().isdisjoint(part.listed):
                            part.shadowed = part.shadowed or part.listed
                            part.listed = {
                                s: v for s, v in part.listed.items() if s not in whole.listed
                            }

    @cached_property
    def _negations(self) -> dict[str, list[Words]]:
        by_first: dict[str, list[Words]] = {}
        for phrase in filter(None, map(words_of, self.negators)):
            by_first.setdefault(phrase[0], []).append(phrase)
        return by_first

    def negations(self, words: Words) -> dict[int, Words]:
        """Each negator among the words, by the positions that it reaches."""
        if self._negations.keys().isdisjoint(words):
            return {}
        return {
            start + len(phrase) + step: phrase
            for start, word in enumerate(words)
            for phrase in self._negations.get(word, ())
            if words[start : start + len(phrase)] == phrase
            for step in range(_REACH if " ".join(phrase) in self.prohibitions else 1)
        }

    def first_marked(self, sentence: Sentence, start: int, end: int, slot: str) -> int:
        return start + (end - start > 1 and sentence.words[start] in self.unmarked.get(slot, ()))

    def value_of(
        self, sentence: Sentence, start: int, end: int, slot: str, now: datetime | None
    ) -> tuple[str | None, Resolved | None]:
        """What some words give a slot: None if the slot cannot take them."""
        mention, kind = sentence.mentions.get((start, end)), self.kinds[slot]
        listed = mention.listed.get(slot) if mention else None
        if kind == "list":
            shadowed = mention.shadowed if mention else None
            return listed or (shadowed.get(slot) if shadowed else None), None
        if kind == "text":
            return listed or join_words(sentence.words[start:end]), None
        match = mention.typed.get(self.type_of[slot]) if mention else None
        if listed and kind in VALUE_TYPES:  # a synonym, such as "just me" for 1
            match = parse_typed(words_of(listed), kind, self.language) or match
        if match is None:
            return listed, None
        if (resolved := match.resolve(now)) is None:
            return None, None
        said = listed or join_words(
            sentence.words[self.first_marked(sentence, start, end, slot) : end]
        )
        meant = str(resolved.value)
        return meant if (slot, meant) in self._typed_values else said, resolved
