"""Packs: files of templates that a recipe takes in with `include`."""

from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from dialact.errors import DataError
from dialact.input.tokens import words_of
from dialact_training.data.dataset import Dataset, Example
from dialact_training.teaching.templates import Template, expand_templates
from dialact_training.toml import read_toml

REPLIES = "replies"


class Pack(Struct, frozen=True, forbid_unknown_fields=True):
    templates: dict[str, str | Template]
    expansion_rules: dict[str, str] = {}
    held_out: tuple[str, ...] = ()  # for tests: no example has one of these among its words

    def examples(self, data: Dataset) -> list[Example]:
        held_out = [f" {' '.join(words_of(text))} " for text in self.held_out]
        return [
            example
            for example in expand_templates(self.templates, data, self.expansion_rules)
            if not any(map(f" {' '.join(example.turn.words)} ".__contains__, held_out))
        ]


def is_pack_file(name: str) -> bool:
    return name.lower().endswith(".toml")


def included(include: Sequence[str], data: Dataset) -> list[Example]:
    """The examples of each pack. The replies have none, as they are a part of the speech models."""
    examples: list[Example] = []
    for name in dict.fromkeys(include):
        if is_pack_file(name):
            pack = read_toml(Path(name), Pack)
            try:
                examples += pack.examples(data)
            except DataError as error:
                raise DataError(f"{name}: {error}") from None
        elif name != REPLIES:
            raise DataError(f"cannot include {name!r}; give {REPLIES!r}, or a .toml file's path")
    return examples
