"""What a parse means: frames are acts, concepts are slots, and their words are values."""

from collections.abc import Iterator, Sequence

from dialact.acts import NULL, Argument, Item, Reading, in_order, read_system_act, user_items
from dialact.errors import GrammarError, TurnError
from dialact.rules.phoenix import Grammar, Node, Parse, Slot, canonical_value
from dialact.rules.phoenix.grammar import is_concept

# DSTC's names: `[Slot]` makes its value a bare slot, and `[This]` gives a value with no slot.
SLOT = "slot"
THIS = "this"


class Convention:
    """Maps one grammar's parses to readings."""

    def __init__(self, grammar: Grammar) -> None:
        self._act_of: dict[str, str] = {}
        self._conditions: dict[str, tuple[Item, ...]] = {}
        for frame in grammar.frames:
            act, conditional, condition = frame.name.partition("@")
            if not act:
                raise GrammarError(f"{frame.place}: the frame needs an act's name before '@'")
            self._act_of[frame.name] = act
            if conditional:
                self._conditions[frame.name] = _read_condition(condition, frame.place)
        self._rank_of = {frame: rank for rank, frame in enumerate(self._act_of)}
        self.acts = tuple(act for act in dict.fromkeys(self._act_of.values()) if act != NULL)
        # What follows `__` only tells apart nets that fill one slot.
        self._slot_names = {
            net: net.partition("__")[0].lower() for net in grammar.nets if is_concept(net)
        }
        self._leaves = grammar.leaf_concepts()
        self._olympus_frames = {frame.name for frame in grammar.frames if frame.olympus}

    def frames_ruled_out(self, system_act: Sequence[Item]) -> frozenset[str]:
        """The frames that wait for some other system act."""
        return frozenset(
            frame
            for frame, wanted in self._conditions.items()
            if not any(_fits(item, condition) for item in system_act for condition in wanted)
        )

    def choose(self, tied: Sequence[Parse]) -> Parse:
        """Of tied parses, the first that makes most use of the system act."""
        if len(tied) == 1:
            return tied[0]
        return max(tied, key=lambda parse: sum(s.frame in self._conditions for s in parse.slots))

    def reading(self, parse: Parse) -> Reading:
        """The meaning of a parse. Its act is that of the frame listed first."""
        slots = [slot for slot in parse.slots if self._act_of[slot.frame] != NULL]
        if not slots:
            return Reading(NULL, ())
        items: set[Item] = set()
        for slot in slots:
            arguments = [argument for argument, _ in self._arguments(parse, slot)]
            items.update(user_items(self._act_of[slot.frame], arguments))
        items -= {Item(item.act) for item in items if item.slot or item.value}
        frame = min([slot.frame for slot in slots], key=self._rank_of.__getitem__)
        return Reading(self._act_of[frame], in_order(items))

    def value_nodes(self, parse: Parse) -> dict[Item, Node]:
        """The concept that gave each item its value. Of repeats, the first is kept."""
        nodes: dict[Item, Node] = {}
        for slot in parse.slots:
            found = list(self._arguments(parse, slot))
            items = list(user_items(self._act_of[slot.frame], [argument for argument, _ in found]))
            # Each argument gives one item, and a bare act may come before them all.
            for item, (_, node) in zip(items[len(items) - len(found) :], found, strict=True):
                if item.value is not None:
                    nodes.setdefault(item, node)
        return nodes

    def words_covered(self, parse: Parse) -> int:
        """The words in slots. Filler counts only beside words that mean something."""
        meaningful = filler = 0
        for slot in parse.slots:
            count = len(parse.spoken(slot.node.start, slot.node.end))
            if self._act_of[slot.frame] == NULL:
                filler += count
            else:
                meaningful += count
        return meaningful + filler if meaningful else 0

    def _arguments(self, parse: Parse, slot: Slot) -> Iterator[tuple[Argument, Node]]:
        pending = [(slot.node, "")]
        while pending:
            node, path = pending.pop()
            name = self._slot_names.get(node.net)
            if node.net not in self._leaves:
                below = f"{path}{name}." if name else path
                pending += [(child, below) for child in reversed(node.children)]
            elif value := _value(parse, node, olympus=slot.frame in self._olympus_frames):
                if name == SLOT:
                    yield Argument(value, None), node
                else:
                    yield Argument(None if name == THIS else f"{path}{name}", value), node


def _value(parse: Parse, concept: Node, *, olympus: bool) -> str:
    words = parse.spoken(concept.start, concept.end)
    canonical = (canonical_value(concept) or "").partition("_")[0].strip().lower()
    if canonical and olympus:
        # There a leading `_` mostly marks a helper, such as `[_was]`. A value spans its concept.
        first = concept.children[0]
        if parse.spoken(first.start, first.end) != words:
            canonical = ""
    return canonical or " ".join(words)


def _read_condition(text: str, place: str) -> tuple[Item, ...]:
    try:
        return read_system_act("|".join(a if "(" in a else f"{a}()" for a in text.split("|")))
    except TurnError as error:
        advice = "write it as in affirm@expl-conf or inform@request(food)"
        raise GrammarError(f"{place}: cannot read the system act '{text}'; {advice}") from error


def _fits(item: Item, condition: Item) -> bool:
    return (
        item.act == condition.act
        and condition.slot in (None, item.slot)
        and condition.value in (None, item.value)
    )
