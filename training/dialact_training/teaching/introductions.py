"""Copies of examples in which callers also say who they are: "this is Ana Ruiz, and ..."."""

import re
from collections.abc import Iterator, Sequence

from dialact.acts import NULL
from dialact.input.tokens import words_of
from dialact.slots.mentions import Slots
from dialact.slots.roles import plain_act
from dialact_training.data.dataset import Example, Span
from dialact_training.teaching.values import Piece, ValueMaker, asides, copy_with, pieces_of

_COPIES = 200
_OWN_NAME = re.compile(r"(?:(?:caller|customer|user|full|your)[\W_]?)?name|caller|customer", re.I)


def callers_slot(examples: Sequence[Example], slots: Slots) -> str | None:
    """The slot for the caller's own name. In "pay [Mike](name)", `name` is someone else's."""
    naming = asides(slots.language).get("naming", ())
    for slot in filter(_OWN_NAME.fullmatch, slots.kinds):
        leads = [
            words_of(example.turn.hypotheses[0].said()[: span.start])[-1:]
            for example in examples
            for span in example.spans or ()
            if span.slot == slot and not example.turn.context.system_act
        ]
        is_own = 2 * sum(any(word in naming for word in lead) for lead in leads) >= len(leads)
        if is_own and slots.kinds[slot] == "text":
            return slot
    return None


def introduced_examples(
    examples: Sequence[Example], slots: Slots, maker: ValueMaker, thinning: int = 1
) -> Iterator[Example]:
    """If the bot has no slot for the caller's name, the copies teach that it is no value."""
    table, own, chance = asides(slots.language), callers_slot(examples, slots), maker.chance
    names = [slot for slot in slots.kinds if maker.is_name(slot)]
    requests = [
        example
        for example in examples
        if example.act != NULL
        and not example.turn.context.system_act
        and all(span.slot != own for span in example.spans or ())
    ]
    if not (table and requests and (own or len(names) == 1)):
        return
    for _ in range(_COPIES // thinning):
        example = maker.swapped(chance.choice(requests))
        comes_first = not own or chance.random() < 0.7
        phrase = chance.choice(table["introductions" if comes_first else "signatures"])
        before, after = phrase.split("{}")
        name = maker.names.name()
        value: Piece = (name, Span(own, 0, 0, plain_act(example.act))) if own else name
        added, pieces = [before, value, after], pieces_of(example)
        yield copy_with(example, [*added, *pieces] if comes_first else [*pieces, *added])
