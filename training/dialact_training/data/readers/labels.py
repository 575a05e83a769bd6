"""From labelled turns, in whatever format they came, to examples and a data set."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from dialact.acts import Item, in_order, value_act, with_act
from dialact.errors import TurnError
from dialact.input.intake import turn_of
from dialact.input.request import Request, convert
from dialact.input.turn import Turn
from dialact.slots.kinds import SlotKind
from dialact_training.data.dataset import Dataset, Example, Ontology, Span
from dialact_training.data.readers.source import Source, name_key, tidy

SOURCE, MODEL_WRITTEN = "source", "model-written"  # a column or key, and its one known value


class Mark(NamedTuple):
    """A value as a file places it. What the file leaves unsaid is None."""

    entity: str
    start: int
    end: int
    act: str | None = None
    value: str | None = None
    role: str | None = None

    @property
    def slot(self) -> str:
        return f"{self.entity}.{self.role}" if self.role else self.entity

    def phrase(self, text: str) -> str:
        return fold(text[self.start : self.end])


class Labelled(NamedTuple):
    turn: Turn
    act: str
    marks: Sequence[Mark] | None = None  # None if the line places no values
    items: tuple[Item, ...] | None = None  # those of its `semantics`
    group: str | None = None
    written: bool = False  # by a language model

    @property
    def text(self) -> str:
        return self.turn.hypotheses[0].text


class Listed(NamedTuple):
    """A phrase that the user gave for one of an entity's values."""

    entity: str
    value: str
    phrase: str


def fold(phrase: str) -> str:
    """The value that words stand for, if none is given."""
    return tidy(phrase.lower())


def given(value: object) -> str | None:
    """A value or a name as the user spelled it, or None if it is blank."""
    if isinstance(value, bool):
        return str(value).lower()
    return None if value is None else tidy(str(value)) or None


def is_model_written(source: object) -> bool:
    """Whether a row's `source` says that a language model wrote it."""
    return isinstance(source, str) and name_key(source) == name_key(MODEL_WRITTEN)


def turn_of_text(text: str, system_act: str | None = None) -> Turn:
    """The turn that the service would make of `text`, under the same limits."""
    context = {"system_act": system_act} if system_act else None
    return turn_of(convert({"text": text, "context": context}, Request))


def group_of(turn: Turn) -> str:
    """Equal sentences share a fold, or held-out figures would flatter."""
    return " ".join(turn.words)


def check_offsets(text: str, marks: Iterable[Mark]) -> None:
    """Refuse marks that are outside `text` or hold no words. They may overlap, as real ones do."""
    for mark in marks:
        name = f"the span of {mark.slot!r} from {mark.start} to {mark.end}"
        if not 0 <= mark.start < mark.end <= len(text):
            raise TurnError(
                f"{name} is not within the text's {len(text)} characters; "
                "offsets count code points from 0, and `end` is one past the last"
            )
        if not mark.entity:
            raise TurnError(f"the span from {mark.start} to {mark.end} has no slot")
        if not mark.phrase(text):
            raise TurnError(f"{name} holds only spaces")


def note_cut_words(source: Source, lines: Iterable[tuple[int, Labelled]]) -> None:
    """Offsets in bytes, or an `end` that is not past the last letter, show as words cut in two."""
    cuts = [
        (number, mark.phrase(line.text))
        for number, line in lines
        for mark in line.marks or ()
        if any(_in_a_word(line.text, offset) for offset in (mark.start, mark.end))
    ]
    if cuts:
        (number, phrase), more = cuts[0], f" (as do {len(cuts) - 1} more)" if cuts[1:] else ""
        advice = "offsets count code points from 0, and `end` is one past the last"
        source.note(number, f"the span {phrase!r} cuts a word in two{more}; {advice}")


def _in_a_word(text: str, offset: int) -> bool:
    # Scripts without letter case often attach particles, or have no spaces.
    pair = text[offset - 1 : offset + 1] if offset else ""
    return len(pair) == 2 and all(letter.lower() != letter.upper() for letter in pair)


def example_of(line: Labelled, *, placed: bool = True) -> Example:
    """`placed` says that the line's source places values, so that an unmarked line has none."""
    turn, act, marks, items, group, written = line
    group = group or group_of(turn)
    if marks is None and (not placed or any(item.value for item in items or ())):
        return Example(turn, act, items, group, written=written)
    spans, marked = [], []
    for mark in sorted(marks or (), key=lambda each: each.start):
        words = line.text[mark.start : mark.end]
        start, end = mark.end - len(words.lstrip()), mark.start + len(words.rstrip())
        spans.append(span := Span(mark.slot, start, end, mark.act or value_act(act), mark.value))
        marked.append(Item(span.act, span.slot, span.value or fold(words)))
    # `semantics` is read in lower case, and may say again what a span says.
    said = {Item(item.act, item.slot, fold(item.value or "")) for item in marked}
    marked += [item for item in items or () if item not in said]
    return Example(turn, act, in_order(with_act(act, marked)), group, tuple(spans), written=written)


def dataset_of(
    lines: Sequence[Labelled],
    listed: Iterable[Listed] = (),
    kinds: Mapping[str, SlotKind] | None = None,
    unmarked: Iterable[str] = (),
) -> Dataset:
    """One source's data. `listed` and `kinds` are by entity, and an entity's roles share them.

    `unmarked` are entities that are slots even if no line marks them.
    """
    phrases: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for entity, value, phrase in listed:
        phrases[entity][value].add(fold(phrase))
    marked = {(mark.slot, mark.entity) for line in lines for mark in line.marks or ()}
    slots = sorted(marked | {(entity, entity) for entity in unmarked})
    ontology: Ontology = {
        slot: {
            value: tuple(sorted(synonyms - {fold(value)}))
            for value, synonyms in sorted(phrases[entity].items())
        }
        for slot, entity in slots
        if entity in phrases
    }
    placed = any(line.marks is not None for line in lines)
    return Dataset(
        [example_of(line, placed=placed) for line in lines],
        ontology=ontology,
        kinds={slot: kinds[entity] for slot, entity in slots if kinds and entity in kinds},
    )
