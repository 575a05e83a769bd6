"""Phoenix's two output forms. Each gives one line for each slot, spaced as the C parser's."""

from collections.abc import Container, Iterator

from dialact.rules.phoenix.grammar import is_concept
from dialact.rules.phoenix.tree import Node, Parse, Slot


def format_parse(parse: Parse) -> str:
    """The whole trees: `inform:[food] ( [Food] ( THAI ) FOOD ) `."""
    return "\n".join(
        f"{slot.frame}:{' '.join(_tree_parts(parse, slot.node))} " for slot in parse.slots
    )


def _tree_parts(parse: Parse, root: Node) -> Iterator[str]:
    position = root.start
    pending = [(root, False)]
    while pending:
        node, closing = pending.pop()
        boundary = node.end if closing else node.start
        yield from map(str.upper, parse.spoken(position, boundary))
        position = boundary
        yield ")" if closing else f"[{node.net}] ("
        if not closing:
            pending.append((node, True))
            pending += [(child, False) for child in reversed(node.children)]


def format_extract(parse: Parse, leaf_concepts: Container[str]) -> str:
    """Only concepts and their values: `inform:[Food].THAI `."""
    return "\n".join(
        f"{slot.frame}:{''.join(_extract_parts(parse, slot, leaf_concepts))}"
        for slot in parse.slots
    )


def _extract_parts(parse: Parse, slot: Slot, leaf_concepts: Container[str]) -> Iterator[str]:
    line_has_concept = False
    pending = [(slot.node, False)]
    while pending:
        node, inside_concept = pending.pop()
        if node.net.startswith("_"):
            yield f"{node.net[1:]} "
        elif is_concept(node.net):
            if line_has_concept and not inside_concept:
                yield f"\n{slot.frame}:"
            yield f"[{node.net}]."
            line_has_concept = inside_concept = True
        if node.net not in leaf_concepts:
            pending += [(child, inside_concept) for child in reversed(node.children)]
        elif (value := canonical_value(node)) is not None:
            yield f"{value} "
        else:
            yield from (f"{word.upper()} " for word in parse.spoken(node.start, node.end))


def canonical_value(concept: Node) -> str | None:
    """The value that a first child such as `[_modern_european]` gives a concept."""
    if not concept.children or not concept.children[0].net.startswith("_"):
        return None
    parts = concept.children[0].net.split("__")
    return "_".join(part.replace("_", " ") for part in parts)[1:]
