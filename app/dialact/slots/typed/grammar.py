"""Compiles a language's rules into a trie of symbols. `common.toml` describes the notation."""

import re
from collections.abc import Callable, Collection, Iterator
from itertools import product
from typing import Any

from msgspec import Struct, field

from dialact.slots.typed.language import Language
from dialact.slots.typed.meanings import BUILDERS

_ITEM = re.compile(r"\[[^\]]*\]|\([^)]*\)|\S+")
_SYMBOL = re.compile(r"<(?:\w*:)?(\w+)>")


class Rule(Struct, frozen=True):
    """Makes a `symbol`. Its value is `build` of the constants and of the steps in `arguments`."""

    symbol: str
    build: Callable[..., Any] | None  # None passes on the only argument or constant
    arguments: tuple[tuple[str, int], ...]
    constants: dict[str, int | str]
    focus: tuple[int, int] | None  # the steps that the match covers, if the rest are context


class Node(Struct):
    """The rules that end here, and the steps that lead on. A word's step is the word itself."""

    rules: list[Rule] = field(default_factory=list)
    steps: dict[str, "Node"] = field(default_factory=dict)


def _constant(text: str) -> int | str:
    return int(text) if text.lstrip("-").isdecimal() else text


def _expansions(pattern: str) -> Iterator[list[str]]:
    """Each sequence of steps that `pattern` allows."""
    choices = [
        item[1:-1].split("|") + [""] * (item[0] == "[") if item[0] in "[(" else [item]
        for item in _ITEM.findall(pattern)
    ]
    for choice in product(*choices):
        yield " ".join(choice).split()


def _add(root: Node, symbol: str, pattern: str, builder: str, constants: dict[str, Any]) -> None:
    build = BUILDERS[builder] if builder else None
    for items in _expansions(pattern):
        node, place, arguments, braces = root, 0, [], []
        for item in items:
            if item in ("{", "}"):
                braces.append(place)
                continue
            if item[0] == "<":
                name, colon, wanted = item[1:-1].partition(":")
                item = f"<{wanted}>" if colon else item
                if name:
                    arguments.append((name, place))
            node, place = node.steps.get(item) or node.steps.setdefault(item, Node()), place + 1
        focus = (braces[0], braces[1]) if braces else None
        node.rules.append(Rule(f"<{symbol}>", build, tuple(arguments), constants, focus))


def steps_of(root: Node) -> set[str]:
    """Every word and symbol that some rule has."""
    steps: set[str] = set()
    nodes = [root]
    for node in nodes:
        steps.update(node.steps)
        nodes += node.steps.values()
    return steps


def needed_symbols(language: Language, goals: Collection[str]) -> set[str]:
    needed, waiting = set(), list(goals)
    while waiting:
        if (symbol := waiting.pop()) not in needed:
            needed.add(symbol)
            waiting += _SYMBOL.findall(" ".join(language.rules.get(symbol, ())))
    return needed


def phrases(language: Language, symbols: Collection[str]) -> Iterator[tuple[str, str, str]]:
    """The symbol, words and value of each entry of the word tables."""
    for symbol, table in language.words.items():
        if symbol in symbols:
            for value, listed in table.items():
                for phrase in listed.split(","):
                    yield symbol, phrase, value


def compile_rules(language: Language, symbols: Collection[str]) -> Node:
    root = Node()
    for symbol, phrase, value in phrases(language, symbols):
        _add(root, symbol, phrase, "", {"value": _constant(value)})
    for symbol, rules in language.rules.items():
        for rule in rules if symbol in symbols else ():
            pattern, _, action = rule.partition(" -> ")
            builder, *settings = action.split() or [""]
            pairs = (setting.split("=") for setting in settings)
            _add(root, symbol, pattern, builder, {name: _constant(text) for name, text in pairs})
    return root
