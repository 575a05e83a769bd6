"""Carrier phrases: what callers say around a value, with a placeholder where the value stood.

They come from other bots' callers, and teach a small bot's span model what its own examples cannot:
that "put it down as" comes before a name, and that most words are no value at all.
"""

import re
import tomllib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from dialact.acts import INFORM
from dialact.input.tokens import words_of
from dialact_training.data.phone_lines import NO_REQUEST_TAGS, read_caller_turns

PLACEHOLDER = re.compile(r"\{(\w+)\}")
NAME, LISTED = "name", "list"  # the placeholders that are no type of value

_KIND_OF_MARK = {"place": LISTED, "thing": LISTED}  # in turns that belong to no bot


class Carriers(NamedTuple):
    answers: list[str]  # each has a placeholder, and the first is for the value that was asked for
    requests: list[str]
    names: list[str]


def kinds_beside(turns: Path) -> dict[str, str]:
    """The kind of value that each name in a file's marks stands for."""
    recipe = turns.with_name("recipe.toml")
    slots = tomllib.loads(recipe.read_text("utf-8"))["slots"] if recipe.exists() else {}
    kinds = {slot: kind if isinstance(kind, str) else kind["type"] for slot, kind in slots.items()}
    texts = {slot: NAME if NAME in slot else LISTED for slot in kinds if kinds[slot] == "text"}
    return _KIND_OF_MARK | kinds | texts


def carriers_in(files: Sequence[Path]) -> Carriers:
    found = Carriers([], [], [])
    for file in files:
        kinds = kinds_beside(file)
        for turn in read_caller_turns(file):
            for tag, text, values in turn.clauses if turn.kind != "hesitant" else ():
                phrase, done = [], 0
                for slot, _, start, end in values:
                    kind = kinds.get(slot, slot)
                    phrase += [*words_of(text[done:start]), f"{{{kind}}}"]
                    found.names.extend([" ".join(words_of(text[start:end]))] * (kind == NAME))
                    done = end
                carrier = " ".join([*phrase, *words_of(text[done:])])
                # A turn that the bot is not to act on has no marks, even where it has values.
                if tag in (INFORM, "more") and values:
                    found.answers.append(carrier)
                elif turn.act and tag not in NO_REQUEST_TAGS:
                    found.requests.extend([carrier] * (turn.kind != "correction"))
    return found


def write_carriers(carriers: Carriers, path: Path) -> None:
    """One section for each field. A phrase that is said often is listed as often."""
    sections = ("\n".join(sorted(phrases)) for phrases in carriers)
    path.write_text("\n\n".join(sections) + "\n", encoding="utf-8")


@cache
def read_carriers(path: Path) -> Carriers:
    return Carriers(*(part.splitlines() for part in path.read_text("utf-8").split("\n\n")))
