"""Turns the model's sentences into rows, and drops those that would teach something wrong."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from typing import NamedTuple

from dialact.acts import NULL, value_act
from dialact.errors import TurnError
from dialact.input.tokens import Words, words_of
from dialact.slots.kinds import PatternKind
from dialact.slots.typed import PatternFinder, parse_typed
from dialact_training.data.dataset import Span
from dialact_training.data.readers.labels import Mark, fold, turn_of_text
from dialact_training.data.readers.markup import read_markup, write_markup
from dialact_training.data.readers.source import tidy
from dialact_training.writing.bot import Bot, Label, Slot
from dialact_training.writing.neighbours import Sentence, belong_elsewhere

_LONGEST_LINE = 600  # characters
_LEFTOVER_MARKUP = re.compile(r"[\[\](){}<>|\\*]")
_FORMULA_OR_LINK = re.compile(r"^[=@]|://")


class Fault(StrEnum):
    NOT_SPEECH = "not a spoken sentence"
    MARKUP = "broken markup"
    SLOT = "unknown slot"
    VALUE = "a value that its slot cannot read"
    NO_VALUE = "an answer without its value"
    DUPLICATE = "duplicate"
    OTHER_ACT = "belongs to another act"


class Draft(NamedTuple):
    """A sentence as the model wrote it."""

    sentence: str
    label: Label
    negated: bool = False  # so it is meant to have nearly the words of another act


class Row(NamedTuple):
    text: str
    spans: tuple[Span, ...]
    label: Label

    @property
    def marked(self) -> str:
        return write_markup(self.text, self.spans, self.label.act)


class Checked(NamedTuple):
    rows: list[Row]
    dropped: list[tuple[Draft, Fault]]


class _FaultyError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def check(bot: Bot, drafts: Iterable[Draft]) -> Checked:
    reader, readable, rows, dropped = _Reader(bot), [], [], []
    for draft in drafts:
        try:
            rows.append(reader.row(draft))
            readable.append(draft)
        except _FaultyError as error:
            dropped.append((draft, error.fault))
    kept, faults = [], _faults_in_company(bot, rows, [draft.negated for draft in readable])
    for draft, row, fault in zip(readable, rows, faults, strict=True):
        if fault:
            dropped.append((draft, fault))
        else:
            kept.append(row)
    return Checked(kept, dropped)


class _Reader:
    """The checks that need only the sentence itself."""

    def __init__(self, bot: Bot) -> None:
        self._bot = bot
        self._names = {name.casefold(): name for name in bot.slots}
        self._patterns = {
            slot.kind: PatternFinder(slot.kind.pattern, bot.language)
            for slot in bot.slots.values()
            if isinstance(slot.kind, PatternKind)
        }
        self._need_values = {
            label for label, examples in bot.answers.items() if all(e.spans for e in examples)
        }

    def row(self, draft: Draft) -> Row:
        sentence, label = tidy(draft.sentence), draft.label
        if len(sentence) > _LONGEST_LINE or not _is_printable(sentence):
            raise _FaultyError(Fault.NOT_SPEECH)
        text, marks, mistake = read_markup(sentence)
        if _FORMULA_OR_LINK.search(text) or not _is_a_turn(text):
            raise _FaultyError(Fault.NOT_SPEECH)
        if mistake or _LEFTOVER_MARKUP.search(text) or _overlap(marks):
            raise _FaultyError(Fault.MARKUP)
        # The bot takes no values from a turn that is out of scope.
        spans = () if label.act == NULL else tuple(self._span(text, m, label) for m in marks)
        if label in self._need_values and not self._gives_a_value(spans, label):
            raise _FaultyError(Fault.NO_VALUE)
        return Row(text, spans, label)

    def _gives_a_value(self, spans: Sequence[Span], label: Label) -> bool:
        """A value of the slot that was asked for, or of one that the user's own answers give."""
        usual = {span.slot for e in self._bot.answers[label] for span in e.spans or ()}
        return any(s.slot in usual or f"({s.slot.lower()})" in label.system_act for s in spans)

    def _span(self, text: str, mark: Mark, label: Label) -> Span:
        name = mark.slot if mark.slot in self._bot.slots else self._names.get(mark.slot.casefold())
        if name is None:
            raise _FaultyError(Fault.SLOT)
        words = text[mark.start : mark.end]
        value = self._value(self._bot.slots[name], words_of(words), mark.value)
        as_said = value is None or fold(value) == fold(words)
        return Span(name, mark.start, mark.end, value_act(label.act), None if as_said else value)

    def _value(self, slot: Slot, words: Words, given: str | None) -> str | None:
        """The user's own name for the value, if it has one. The model adds no value to a list."""
        if not words:
            raise _FaultyError(Fault.VALUE)
        if slot.kind == "text":
            return slot.values.get(words)
        if slot.kind == "list":
            if value := slot.values.get(words) or (given and slot.values.get(words_of(given))):
                return value
        elif isinstance(slot.kind, PatternKind):
            matches = self._patterns[slot.kind].find(words)
            if any((match.start, match.end) == (0, len(words)) for match in matches):
                return None
        elif parse_typed(words, slot.kind, self._bot.language):
            return None
        raise _FaultyError(Fault.VALUE)


def _is_printable(sentence: str) -> bool:
    # Persian and Indic scripts need the two joiners, which are invisible too.
    return re.sub("[\u200c\u200d]", "", sentence).isprintable() and "\ufffd" not in sentence


def _is_a_turn(text: str) -> bool:
    try:
        return bool(turn_of_text(text).words)
    except TurnError:
        return False


def _overlap(marks: Sequence[Mark]) -> bool:
    return len({mark.start for mark in marks}) < len(marks)


def _faults_in_company(
    bot: Bot, rows: Sequence[Row], negated: Sequence[bool]
) -> Iterator[Fault | None]:
    """What is wrong with each row, given the user's examples and the other rows."""
    own = [
        Sentence(example.turn.hypotheses[0].said(), example.spans or (), example.act)
        for example in bot.examples
    ]
    flags = belong_elsewhere(own, [Sentence(row.text, row.spans, row.label.act) for row in rows])
    strays = [flag and not excused for flag, excused in zip(flags, negated, strict=True)]
    users_acts, written_acts = defaultdict(set), defaultdict(set)
    for example in (*bot.examples, *bot.held_out):
        users_acts[example.turn.words].add(example.act)
    keys = [(words_of(row.text), row.label.system_act) for row in rows]
    for key, row, stray in zip(keys, rows, strays, strict=True):
        if not stray:
            written_acts[key].add(row.label.act)
    seen = set()
    for key, row, stray in zip(keys, rows, strays, strict=True):
        if acts := users_acts.get(key[0]):
            yield Fault.DUPLICATE if row.label.act in acts else Fault.OTHER_ACT
        elif stray or len(written_acts[key]) > 1:
            yield Fault.OTHER_ACT
        else:
            yield Fault.DUPLICATE if key in seen else None
            seen.add(key)
