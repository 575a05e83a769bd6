"""What a template's sentences mean, once their placeholders have values."""

import re
from collections.abc import Collection, Mapping
from typing import NamedTuple

from dialact.acts import DONTCARE, NULL, Item, in_order, read_semantics, value_act, with_act
from dialact.errors import DataError
from dialact_training.data.dataset import Span
from dialact_training.teaching.templates.values import RANGE, Value

PLACEHOLDER = re.compile(r"\{\s*([^{}\s]+)\s*\}")


class Said(NamedTuple):
    """A placeholder's value, and where it stands in the sentence."""

    name: str
    value: Value
    start: int
    end: int


class Meaning:
    """Semantics whose values may be placeholders. `slots` gives the slot of each placeholder."""

    def __init__(self, semantics: str, slots: Mapping[str, str]) -> None:
        self.is_bare = "(" not in semantics
        # Placeholders go by number, since reading semantics may change a value's case.
        self._name_of = {f"{{{number}}}": name for number, name in enumerate(slots)}
        number_of = {name: number for number, name in self._name_of.items()}
        if self.is_bare:
            self.act = semantics.strip()
            if not self.act or PLACEHOLDER.search(self.act):
                raise DataError("its semantics must be an act's name, or as in inform(food={food})")
            if self.act != NULL and (unnamed := next(filter(RANGE.fullmatch, slots), None)):
                raise DataError(f"{{{unnamed}}} needs a slot, as in {{{unnamed}:count}}")
            act = value_act(self.act)
            self._items = [Item(act, slots[name], number_of[name]) for name in slots]
            self._items = self._items if self.act != NULL else []
            return
        check_placeholders(semantics, slots)
        self.act, items = read_semantics(PLACEHOLDER.sub(lambda m: number_of[m[1]], semantics))
        self._items = list(items)
        for field in (field for item in items for field in (item.slot, item.value) if field):
            if PLACEHOLDER.search(field) and field not in self._name_of:
                raise DataError("a placeholder in its semantics must be a whole value")

    def of(self, said: Collection[Said]) -> tuple[tuple[Item, ...], tuple[Span, ...] | None]:
        """The items and spans. An optional placeholder that was left out gives no item."""
        meant = {each.name: each.value.meant for each in said}
        items, spans, placed = [], set(), True
        for item in self._items:
            slot_name, name = (self._name_of.get(field or "") for field in (item.slot, item.value))
            if not {slot_name, name} <= {None, *meant}:
                continue
            slot = meant[slot_name] if slot_name else item.slot
            items.append(Item(item.act, slot, meant[name] if name else item.value))
            if slot and name:
                spans |= {
                    Span(slot, each.start, each.end, item.act, each.value.listed)
                    for each in said
                    if each.name == name
                }
            elif slot and item.value not in (None, DONTCARE):
                placed = False  # a value that is written out must be looked for in the words
        in_place = sorted(spans, key=lambda span: (span.start, span.slot, span.act))
        return in_order(with_act(self.act, items)), tuple(in_place) if placed else None


def check_placeholders(text: str, names: Collection[str]) -> None:
    for placeholder in PLACEHOLDER.finditer(text):
        if placeholder[1] not in names:
            raise DataError(f"its semantics has {placeholder[0]}, and its words do not")
