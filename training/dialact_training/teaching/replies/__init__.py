"""The everyday replies that any bot hears, fitted to one bot's labels and prompts."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dialact.acts import NULL, Item, in_order, with_act
from dialact.input.tokens import Words
from dialact.polarity import Polarity
from dialact_training.data.dataset import Example
from dialact_training.teaching.replies.labels import labels_of_kinds, marking_words, polarity_for
from dialact_training.teaching.replies.pack import RepliesPack, read_pack
from dialact_training.teaching.replies.prompts import Prompts
from dialact_training.teaching.templates import typed_turn

_LEAST_SHARE = 0.075  # of the data's size, so that the pack counts beside a corpus
_OWN_SHARE = 0.5  # of the pack's size, which a small bot's own examples are repeated to reach
_MOST_COPIES = 30


class Replies(NamedTuple):
    examples: list[Example]
    polarity: Polarity


def replies(train: Sequence[Example], text_slots: Collection[str] = ()) -> Replies:
    """The pack's replies, and copies of `train`'s examples if they would be swamped."""
    pack, chance = read_pack(), random.Random(0)
    drawn = pack.draw(_LEAST_SHARE * len(train))
    heard: defaultdict[Words, Counter[str]] = defaultdict(Counter)
    for example in train:
        heard[pack.core(example.turn.words)][example.act] += 1
    label_of = labels_of_kinds(pack, drawn, heard, train)
    marks = marking_words([e for e in train if e.act not in {NULL, *label_of.values()}])
    prompts = Prompts(train, (label_of["affirm"], label_of["negate"]), text_slots, chance)
    itemised = any(example.items is not None for example in train)

    made = []
    for reply in drawn:
        label, core = label_of.get(reply.act), pack.core(reply.turn.words)
        if label is None or (core in heard and heard[core].most_common(1)[0][0] != label):
            continue
        if pack.kinds[reply.act].yields and not marks.isdisjoint(core):
            continue
        said = [label_of.get(item.act, NULL) for item in reply.items or () if not item.slot]
        items = with_act(label, [Item(act) for act in said if act != NULL])
        context = prompts.draw(unknown=any(item.slot for item in reply.items or ()))
        turn = typed_turn(reply.turn.hypotheses[0].text, context)
        group = "replies:" + " ".join(core)
        meaning = (in_order(items), ()) if itemised else (None, None)
        made.append(Example(turn, label, meaning[0], group, meaning[1], made_up=True))
    made += _copies(pack, train, set(label_of.values()), len(made), chance)
    return Replies(made, polarity_for(label_of["affirm"], label_of["negate"], heard))


def _copies(
    pack: RepliesPack, train: Sequence[Example], taken: set[str], size: int, chance: random.Random
) -> Iterator[Example]:
    """Half have a reply's word before or after them, which must not outweigh what they say."""
    for _ in range(min(int(_OWN_SHARE * size / max(len(train), 1)), _MOST_COPIES)):
        for example in train:
            text = example.turn.hypotheses[0].text
            if example.act in taken or example.turn.kind != "text" or chance.random() < 0.5:
                yield replace(example, made_up=True)
                continue
            opens = chance.random() < 0.6
            before = chance.choice(pack.openings) + " " if opens else ""
            after = "" if opens else " " + chance.choice(pack.closings)
            spans = example.spans and tuple(
                replace(span, start=span.start + len(before), end=span.end + len(before))
                for span in example.spans
            )
            turn = typed_turn(before + text + after, example.turn.context)
            yield replace(example, turn=turn, spans=spans, made_up=True)
