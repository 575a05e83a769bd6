"""What the parser returns."""

import msgspec

from dialact.rules.phoenix.grammar import END, START


class Node(msgspec.Struct, frozen=True):
    """A net that matched `Parse.words[start:end]`, and the nets that it called."""

    net: str
    start: int
    end: int
    children: tuple["Node", ...]


class Slot(msgspec.Struct, frozen=True):
    """A matched slot and the frame that it counts towards."""

    frame: str
    node: Node


class Parse(msgspec.Struct, frozen=True):
    """A sequence of slots. `words` is the input's known words, between `<s>` and `</s>`."""

    words: tuple[str, ...]
    slots: tuple[Slot, ...]

    def spoken(self, start: int, end: int) -> list[str]:
        """The words of a span, without the anchors."""
        return [word for word in self.words[start:end] if word not in (START, END)]
