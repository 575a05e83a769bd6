"""Dialogue acts in the CUED notation, read into and written from flat items."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from msgspec import Struct

from dialact.errors import TurnError
from dialact.memo import Memo

NULL = "null"
INFORM = "inform"
DENY = "deny"
DONTCARE = "dontcare"


class Item(Struct, frozen=True, gc=False, cache_hash=True):
    """The smallest unit of meaning: `inform(food=thai)`, `request(phone)` or `bye()`."""

    act: str
    slot: str | None = None
    value: str | None = None

    def __str__(self) -> str:
        value = "" if self.value is None else "=" + quote(self.value)
        slot = "" if self.slot is None else quote(self.slot)
        return f"{quote(self.act)}({slot}{value})"


class Argument(NamedTuple):
    """What stands between an act's commas: `slot`, `slot=value`, `=value` or `slot!=value`."""

    slot: str | None
    value: str | None
    negated: bool = False


class Reading(NamedTuple):
    """The whole meaning of a turn."""

    act: str
    items: tuple[Item, ...]


_PLAIN = re.compile(r"[\w.-]+")
# No backtracking, so matching is linear. Groups are atomic, as `(...)*+` misreads before 3.11.5.
_NAME = r'\s*+("(?>(?:[^"\\]|\\.)*)"|(?>(?:[^"(),=|!]|!(?!=))*))\s*+'
_OPENING = re.compile(_NAME + r"\(", re.DOTALL)
_ARGUMENT = re.compile(_NAME + r"(?:(!?=)" + _NAME + r")?([,)])", re.DOTALL)
_SEPARATOR = re.compile(r"\s*(\||\Z)")
# These acts take no values of their own: `negate(food=thai)` is "no" and then an inform.
_CARRIERS = frozenset({"ack", "affirm", "bye", "hello", "negate", "reqalts", "reqmore", "thankyou"})
_SYSTEM_SYNONYMS = {"hello": "welcomemsg", "confirm": "expl-conf", "confreq": "impl-conf"}


def quote(name: str) -> str:
    if name.isidentifier() and name.isascii():  # most names, and quicker than any pattern
        return name
    if " " in name and '"' not in name and "\\" not in name:
        return f'"{name}"'
    return name if _PLAIN.fullmatch(name) else '"' + re.sub(r'(["\\])', r"\\\1", name) + '"'


def _unquote(name: str) -> str:
    if name.startswith('"'):
        return re.sub(r"\\(.)", r"\1", name[1:-1], flags=re.DOTALL)
    return name.strip()


def _parse(text: str) -> Iterator[tuple[str, list[Argument]]]:
    position = 0

    def expect(pattern: re.Pattern[str], wanted: str) -> re.Match[str]:
        nonlocal position
        match = pattern.match(text, position)
        if match is None or (pattern is _OPENING and not _unquote(match[1])):
            raise TurnError(
                f"expected {wanted} at character {position + 1}; "
                'write acts such as request(food) or offer(name="la tasca")|inform(area=centre)'
            )
        position = match.end()
        return match

    while True:
        act = _unquote(expect(_OPENING, "an act's name and `(`")[1])
        arguments, closer = [], ","
        while closer == ",":
            slot, sign, value, closer = expect(_ARGUMENT, "slot=value, then `,` or `)`").groups()
            argument = Argument(_unquote(slot) or None, _unquote(value or "") or None, sign == "!=")
            if argument.slot or argument.value:
                arguments.append(argument)
        yield act, arguments
        if not expect(_SEPARATOR, "`|` or the end")[1]:
            return


def sort_key(item: Item) -> tuple[str, str, str]:
    return item.act, item.slot or "", item.value or ""


def in_order(items: Iterable[Item]) -> tuple[Item, ...]:
    """The items without repeats, in the one order that results use."""
    return tuple(sorted(set(items), key=sort_key))


def spell(reading: Reading) -> str:
    """The one spelling of a reading whose items are in order."""
    return "|".join(map(str, reading.items or (Item(reading.act),)))


def user_items(act: str, arguments: list[Argument]) -> Iterator[Item]:
    """The items that one of the user's acts stands for."""
    if act in _CARRIERS or (not arguments and act not in (NULL, INFORM)):
        yield Item(act)
    for position, (slot, value, negated) in enumerate(arguments):
        value = DONTCARE if value and value.lower() == DONTCARE else value
        if value is None:
            yield Item(act, slot)
        elif negated:
            yield Item("deny", slot, value)
        elif act in _CARRIERS or act == "request" or (act == "deny" and position > 0):
            yield Item(INFORM, slot, value)
        else:
            yield Item(act, slot, value)


def value_act(act: str) -> str:
    """The act of a value that is marked in a turn of `act`, if its label names none."""
    return INFORM if act in _CARRIERS or act in ("request", NULL) else act


def asking_for(slot: str | None) -> tuple[Item, ...]:
    """The system act that asks for a slot."""
    return (Item("request", slot and slot.lower()),)


def with_act(act: str, items: list[Item]) -> list[Item]:
    """The items, and the bare act if none of them says it."""
    for item in items:
        if item.act == act:
            return items
    return [*items, *user_items(act, [])]


def read_semantics(text: str) -> Reading:
    """Read a user's turn. Its act is `bye` if that is present, else the first."""
    acts = list(_parse(text))
    names = [act for act, _ in acts]
    items = in_order(item for act, arguments in acts for item in user_items(act, arguments))
    return Reading("bye" if "bye" in names else names[0], items)


def _system_items(act: str, arguments: list[Argument]) -> Iterator[Item]:
    act = _SYSTEM_SYNONYMS.get(act, act)
    nothing_matches = Argument("name", "none")
    if act == INFORM and nothing_matches in arguments:
        act, arguments = "canthelp", [each for each in arguments if each != nothing_matches]
    if not arguments:
        yield Item(act)
    for slot, value, negated in arguments:
        if negated:
            yield Item("canthelp.exception" if act == "canthelp" else "deny", slot, value)
        elif act == INFORM and slot == "name":
            yield Item("offer", slot, value)
        elif act == "impl-conf" and value is None:
            yield Item("request", slot)
        elif act == "request" and slot == "slot":
            yield Item(act, value)
        else:
            yield Item(act, slot, value)


def _read_system_act(text: str) -> tuple[Item, ...]:
    acts = _parse(text.lower()) if text.strip() else ()
    return in_order(item for act, arguments in acts for item in _system_items(act, arguments))


# A dialogue manager says the same things again and again.
_SYSTEM_ACTS = Memo(_read_system_act, longest=200, most=4_000)


def read_system_act(text: str) -> tuple[Item, ...]:
    """Read a system's turn, in CUED or DSTC names, into items with DSTC's names."""
    return _SYSTEM_ACTS[text]
