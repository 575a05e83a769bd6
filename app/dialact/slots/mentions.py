"""The mentions that lists, typed parsers and patterns propose in a hypothesis."""

from collections.abc import Iterator
from datetime import datetime
from functools import cached_property, lru_cache

from msgspec import Struct

from dialact.input.tokens import Words, join_words, words_of
from dialact.input.turn import Context, Hypothesis
from dialact.result import Resolved
from dialact.slots.accounting.modifiers import modifiers_of
from dialact.slots.affixes import Affixes, Splitter
from dialact.slots.caller_values import find_caller_values
from dialact.slots.capitals import capitalised_runs
from dialact.slots.kinds import VALUE_TYPES, PatternKind, SlotKind, TypeOptions, ValueType
from dialact.slots.listed import Lexicon, ListedValue, Listing
from dialact.slots.overlaps import dates_apart_from_times, free_stays, mark_fragments
from dialact.slots.sentence import Mention, Mentions, Sentence
from dialact.slots.typed import PatternFinder, TypedFinder, TypedMatch, parse_typed
from dialact.slots.typed.conventions import Conventions
from dialact.slots.typed.finder import PAST_DATE, UNASKED, Asked
from dialact.slots.typed.language import load_language
from dialact.slots.typed.ranges import find_ranges
from dialact.slots.usage import NO_USAGE, SlotUsage, Usage

RANGE = " range"  # ends the key of a type's ranges in `Mention.typed`
_NO_CONTEXT = Context()

# Training's folds, and a model and its replacement, share one compiled grammar.
_finder_of = lru_cache(maxsize=8)(TypedFinder)


class Slots(Struct, dict=True, eq=False, forbid_unknown_fields=True):
    """A model's slots, with the lists, typed parsers and patterns that propose their values."""

    kinds: dict[str, SlotKind]
    values: tuple[ListedValue, ...] = ()
    types: tuple[ValueType, ...] = ()  # that are looked for: as values, or as evidence of them
    affixes: Affixes = Affixes()
    language: str = "en"
    # Words that a typed slot's labels leave out at the start of a value: "the" of "the 5th".
    unmarked: dict[str, tuple[str, ...]] = {}
    region: str | None = None  # "US" of "en-US"
    options: dict[str, TypeOptions] = {}  # by slot
    usage: Usage | None = None  # None if the model was trained before this was learned
    reads_capitals: bool = False  # whether they count as evidence for a value

    def __post_init__(self) -> None:
        if any(each.slot not in self.kinds for each in self.values):
            raise ValueError("a listed value has an unknown slot")
        self._patterns  # noqa: B018 (a bad pattern is a ValueError now, not on a turn)

    @cached_property
    def lexicon(self) -> Lexicon:
        return Lexicon(self.values)

    @property
    def locale(self) -> str:
        return f"{self.language}-{self.region}" if self.region else self.language

    @cached_property
    def typed(self) -> TypedFinder:
        return _finder_of(self.types, self.locale)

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
        ranged = {slot for slot, options in self.options.items() if options.ranges}
        return {
            slot: kind + RANGE * (slot in ranged) if isinstance(kind, str) else f"pattern of {slot}"
            for slot, kind in self.kinds.items()
            if kind not in ("list", "text")
        }

    @cached_property
    def _typed_values(self) -> set[tuple[str, str]]:
        return {(each.slot, each.value) for each in self.values if each.slot in self.type_of}

    @cached_property
    def _takes_dates_and_times(self) -> bool:
        return {"date", "time"} <= set(self.kinds.values())

    @cached_property
    def _stay_leads(self) -> frozenset[str]:
        """The words before the length of a stay. There are none unless a slot takes days."""
        units = {self.usage_of(slot).unit for slot, k in self.kinds.items() if k == "duration"}
        takes_stays = "date" in self.kinds.values() and not units.isdisjoint(("day", "week"))
        return modifiers_of(self.language).words.stay_leads if takes_stays else frozenset()

    @cached_property
    def _ranged_types(self) -> set[str]:
        return {str(self.kinds[slot]) for slot, key in self.type_of.items() if key.endswith(RANGE)}

    @cached_property
    def conventions(self) -> dict[str, Conventions]:
        """For each typed slot, the settings that resolve ambiguous words, such as its tense."""
        month_first = load_language(self.locale).month_first
        if month_first is None and self.usage:
            month_first = self.usage.month_first
        past = {slot for slot, options in self.options.items() if options.tense == "past"}
        usages = {slot: self.usage_of(slot) for slot in self.type_of}
        return {
            s: Conventions(s in past, month_first, u.unit, u.evenings) for s, u in usages.items()
        }

    def usage_of(self, slot: str) -> SlotUsage:
        return self.usage.slots.get(slot, NO_USAGE) if self.usage else NO_USAGE

    @cached_property
    def waived(self) -> frozenset[str]:
        return frozenset(self.usage.waived if self.usage else ())

    @cached_property
    def example_words(self) -> frozenset[str]:
        return frozenset(self.usage.words if self.usage else ())

    @cached_property
    def contexts(self) -> dict[str, dict[str, list[str]]]:
        """For each act, the slots whose values stand in each context, such as "in the _"."""
        contexts: dict[str, dict[str, list[str]]] = {}
        for slot, usage in self.usage.slots.items() if self.usage else ():
            for act, context in usage.contexts:
                contexts.setdefault(act, {}).setdefault(context, []).append(slot)
        return contexts

    def public_values(self) -> dict[str, tuple[str, ...]]:
        """Each slot's values that may be published. Those of callers' sentences stay private."""
        values: dict[str, list[str]] = {slot: [] for slot in self.kinds}
        for entry in self.values:
            if entry.public and self.kinds[entry.slot] == "list":
                values[entry.slot].append(entry.value)
        return {slot: tuple(listed) for slot, listed in values.items()}

    @cached_property
    def _asks(self) -> dict[str | None, Asked]:
        """For each slot, what is also read as a value after a prompt for it, such as a bare "5"."""
        return {
            slot: frozenset([str(kind), PAST_DATE] if self.conventions[slot].past else [str(kind)])
            for slot, kind in self.kinds.items()
            if kind in ("date", "duration", "digits")
        }

    def read(self, hypothesis: Hypothesis, context: Context = _NO_CONTEXT) -> Sentence:
        words, extents = self._splitter.split(hypothesis)
        mentions: Mentions = {}
        sentence = Sentence(hypothesis, words, mentions, extents)
        if not self.lexicon.openers.isdisjoint(words):
            for start, end, listing in self.lexicon.find(words):
                mentions[start, end] = Mention(listing.values, {}, listing.exact)
        if context.values:
            _add_caller_values(mentions, find_caller_values(words, context.values))
        matches: list[TypedMatch] = []
        if self.types:
            asked = UNASKED
            for item in context.system_act:
                asked = asked | self._asks[item.slot] if item.slot in self._asks else asked
            matches, sentence.unreadable = self.typed.parse(words, asked)
            sentence.has_typed = bool(self.type_of and (matches or sentence.unreadable))
            if matches:
                self._add_typed(mentions, words, matches)
        for slot, pattern in self._patterns.items():
            found = pattern.find(words)
            if pattern.has_marks:
                located = extents or hypothesis.locate()
                found = pattern.with_written(found, hypothesis.said(), located)
            _add_matches(mentions, found, self.type_of[slot])
        if len(mentions) > 1:
            mark_fragments(mentions)
            if self._stay_leads:
                free_stays(mentions, words, self._stay_leads)
        for kind in self._ranged_types:
            ranges = find_ranges(words, matches, kind, self.typed, self.locale)
            _add_matches(mentions, ranges, kind + RANGE)
        if self.reads_capitals:
            _add_capitals(sentence)
        return sentence

    def _add_typed(self, mentions: Mentions, words: Words, matches: list[TypedMatch]) -> None:
        if self._lists_digits:
            for start, end, listing in self._listed_in_digits(words, matches):
                mentions.setdefault((start, end), Mention(listing.values, {}, listing.exact))
        for match in dates_apart_from_times(matches) if self._takes_dates_and_times else matches:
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

    def first_marked(self, sentence: Sentence, start: int, end: int, slot: str) -> int:
        return start + (end - start > 1 and sentence.words[start] in self.unmarked.get(slot, ()))

    def _without_suffix(self, sentence: Sentence, start: int, end: int, slot: str) -> Words:
        for suffix in self.usage_of(slot).suffixes:
            stem = sentence.words[end - 1].removesuffix(suffix)
            if stem != sentence.words[end - 1] and not stem.isalpha():
                return sentence.words[start : end - 1] + ((stem,) if stem else ())
        return ()

    def match_of(self, sentence: Sentence, start: int, end: int, slot: str) -> TypedMatch | None:
        """The typed value that the words from `start` to `end` have in that slot, if any."""
        mention, kind = sentence.mentions.get((start, end)), self.kinds[slot]
        if mention is None or slot not in self.type_of:
            return None
        match = mention.typed.get(self.type_of[slot])
        if kind in VALUE_TYPES:
            # A synonym, such as "just me" for 1, or a number less its unit: "2700" of "2700 K".
            listed = mention.listed.get(slot)
            words = words_of(listed) if listed else self._without_suffix(sentence, start, end, slot)
            if words:
                ranges = self.type_of[slot].endswith(RANGE)
                return parse_typed(words, kind, self.locale, ranges=ranges) or match
        return match

    def value_of(
        self, sentence: Sentence, start: int, end: int, slot: str, now: datetime | None
    ) -> tuple[str | None, Resolved | None]:
        """The words' value in a slot, and what it resolves to. None if they do not fit it."""
        mention, kind = sentence.mentions.get((start, end)), self.kinds[slot]
        listed = mention.listed.get(slot) if mention else None
        if kind == "list":
            shadowed = mention.shadowed if mention else None
            return listed or (shadowed.get(slot) if shadowed else None), None
        if kind == "text":
            return listed or join_words(sentence.words[start:end]), None
        if (match := self.match_of(sentence, start, end, slot)) is None:
            return listed, None
        if (resolved := match.resolve(now, self.conventions[slot])) is None:
            return None, None
        words = sentence.words[self.first_marked(sentence, start, end, slot) : end]
        said = listed or match.written
        said = said or join_words(self._without_suffix(sentence, start, end, slot) or words)
        meant = str(resolved.value)
        return meant if (slot, meant) in self._typed_values else said, resolved


def _add_matches(mentions: Mentions, matches: list[TypedMatch], key: str) -> None:
    for match in matches:
        mentions.setdefault((match.start, match.end), Mention({}, {})).typed[key] = match


def _add_capitals(sentence: Sentence) -> None:
    hypothesis = sentence.hypothesis
    if (text := hypothesis.text) and not (text.islower() or text.isupper()):
        sentence.extents = sentence.extents or hypothesis.locate()
        for start, end, capitals in capitalised_runs(text, sentence.words, sentence.extents):
            mention = sentence.mentions.setdefault((start, end), Mention({}, {}))
            if not mention.typed:  # "Friday" always has one
                mention.capitals = capitals


def _add_caller_values(mentions: Mentions, found: list[tuple[int, int, Listing]]) -> None:
    """The caller's own values outrank the model's, unless they only sound alike."""
    for start, end, listing in found:
        known = mentions.get((start, end))
        if known is None or listing.exact >= known.exact:
            kept = known.listed if known and known.exact == listing.exact else {}
            mentions[start, end] = Mention(kept | listing.values, {}, listing.exact)
            mentions[start, end].callers = tuple(listing.values)
