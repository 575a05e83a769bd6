"""The files of the replies pack."""

from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

import dialact_models
from dialact.input.tokens import Words, words_of
from dialact.polarity import Role
from dialact_training.data.dataset import Dataset, Example
from dialact_training.teaching.templates import Template, expand_templates
from dialact_training.toml import read_toml

PACKS = Path(dialact_models.__file__).parent / "packs"


class Kind(Struct, frozen=True, forbid_unknown_fields=True):
    act: str
    names: tuple[str, ...] = ()
    yields: bool = False


class RepliesPack(Struct, frozen=True, forbid_unknown_fields=True):
    fillers: frozenset[str]
    openings: tuple[str, ...]
    closings: tuple[str, ...]
    held_out: tuple[str, ...]
    kinds: dict[str, Kind]
    expansion_rules: dict[str, str]
    templates: dict[str, Template]

    def core(self, words: Words) -> Words:
        return tuple(word for word in words if word not in self.fillers)

    def draw(self, least: float) -> list[Example]:
        """At least that many replies, whose acts are their kinds."""
        scale = max(1.0, least / sum(each.count or 0 for each in self.templates.values()))
        templates = {
            text: replace(template, count=round(scale * (template.count or 1)))
            for text, template in self.templates.items()
        }
        gibberish = Dataset((), kinds={"words": "text"})
        held_out = {self.core(words_of(text)) for text in self.held_out}
        drawn = expand_templates(templates, gibberish, self.expansion_rules)
        return [reply for reply in drawn if self.core(reply.turn.words) not in held_out]


def read_pack() -> RepliesPack:
    return read_toml(PACKS / "replies.toml", RepliesPack)


def read_roles() -> dict[str, Role]:
    listed = read_toml(PACKS / "polarity.toml", dict[Role, str])
    return {" ".join(words_of(p)): role for role, text in listed.items() for p in text.split(",")}
