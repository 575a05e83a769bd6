"""Examples as the span model sees them: sentences with mentions, and the words of each value."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dialact.features.span_words import Feature
from dialact.input.tokens import Words, words_of
from dialact.readings.decoding.values import turn_features
from dialact.slots.mentions import Slots
from dialact.slots.roles import Role
from dialact.slots.sentence import Sentence
from dialact_training.data.dataset import Example
from dialact_training.learners.mentions.framing import frame_of, role_of
from dialact_training.learners.mentions.kinds import entity_of
from dialact_training.learners.mentions.lists import SlotPlan
from dialact_training.learners.mentions.placing import unplaced
from dialact_training.learners.mentions.usage import words_of_span

_MOST_ALIKE = 20  # more of one sentence teach nothing, and take time

Place = tuple[int, int]  # the start and end of some words


class Labelled(NamedTuple):
    example: Example
    sentence: Sentence
    of_turn: tuple[Feature, ...]
    gold: dict[Place, Role]


def label(example: Example, slots: Slots, plan: SlotPlan) -> Labelled:
    sentence = slots.read(example.turn.hypotheses[0], example.turn.context)
    gold: dict[Place, Role] = {}
    first = 0
    for span in example.spans or ():
        if place := words_of_span(span, sentence, slots, first):
            gold[place], first = role_of(example, span.slot, span.act), place[1]
    of_turn = turn_features(frame_of(example, holding=plan.holding), example.turn)
    return Labelled(example, sentence, of_turn, gold)


def _was_misheard(each: Labelled, plan: SlotPlan) -> bool:
    """A listed value that no label explains is a recogniser's error, for pooling to learn.

    Pooling reads all N-best lists and networks, and plain text too if frames list their roles.
    """
    if each.example.made_up or not (plan.holding or each.example.turn.kind != "text"):
        return False
    listed = (
        place
        for place, mention in each.sentence.mentions.items()
        if mention.exact and any(plan.kinds[slot] == "list" for slot in mention.listed)
    )
    return any(not any(s <= start and end <= e for s, e in each.gold) for start, end in listed)


def teachable(examples: Sequence[Example], slots: Slots, plan: SlotPlan) -> list[Labelled]:
    """Those that show all of their values, apart from listed ones that were not recognised."""
    seen: Counter[object] = Counter()
    kept = []
    for example in examples:
        lost = (plan.kinds[item.slot or ""] for item in unplaced(example))
        if example.spans is not None and all(kind == "list" for kind in lost):
            key = example.turn.words, example.act, example.spans, example.turn.context.system_act
            seen[key] += 1
            if seen[key] <= _MOST_ALIKE:
                kept.append(label(example, slots, plan))
    return [each for each in kept if not _was_misheard(each, plan)]


def unlist_lone_values(own: Sequence[Labelled], copies: Sequence[Labelled], plan: SlotPlan) -> None:
    """An open slot's value is not listed for the one turn that it came from, nor for its copies.

    Otherwise the model would learn that every value is listed, and find no new one.
    """
    sources: defaultdict[tuple[str, Words], set[str]] = defaultdict(set)
    for each in own:
        for (start, end), role in each.gold.items():
            sources[entity_of(role.slot), each.sentence.words[start:end]].add(each.example.group)
    for slot, values in plan.ontology.items():
        for phrase in (phrase for value, others in values.items() for phrase in (value, *others)):
            sources.pop((entity_of(slot), words_of(phrase)), None)

    def is_lone(each: Labelled, place: Place, slot: str) -> bool:
        groups = sources.get((entity_of(slot), each.sentence.words[slice(*place)]), ())
        from_here = place in each.gold or each.example.group in groups
        return plan.kinds[slot] == "text" and len(groups) == 1 and from_here

    for each in (*own, *copies):
        for place, mention in each.sentence.mentions.items():
            listed = {s: v for s, v in mention.listed.items() if not is_lone(each, place, s)}
            each.sentence.mentions[place] = replace(mention, listed=listed)
