"""The next steps with which `dialact train` ends: what would most improve this model."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, islice

from dialact.acts import INFORM, NULL
from dialact_training.data.dataset import Dataset
from dialact_training.evaluation.held_out import HeldOut

_STEPS = 3
_NAMED = 4  # acts or slots in one step
_FEW = 5  # examples of an act, or values of an open slot
_ENOUGH = 30  # examples an act, beyond which more made-up wordings add little
_OVERLAP, _LEAST_MISTAKES = 0.1, 3  # two acts' mistakes, as a share of their turns and in all
_FLUENT = 0.7  # the share of the examples' words that a teacher of their language has


def next_steps(data: Dataset, held_out: HeldOut, slots: Mapping[str, str]) -> list[str]:
    """At most three sentences. Faults in the data come first, and general advice last.

    `slots` has the kind of each slot of the model.
    """
    sizes = Counter(example.act for example in data.train if example.act != NULL)
    is_small = sizes.total() < _ENOUGH * len(sizes)
    steps = chain(
        _about_teacher(data) if is_small else (),
        _about_sizes(sizes),
        _about_overlap(data, held_out),
        _about_slots(data, slots),
        _in_general(data, is_small=is_small),
    )
    return list(islice(steps, _STEPS))


def _listed(names: Sequence[str]) -> str:
    more = f" and {len(names) - _NAMED:,} more" if len(names) > _NAMED else ""
    return ", ".join(map(repr, names[:_NAMED])) + more


def _about_teacher(data: Dataset) -> Iterator[str]:
    if data.teacher is None:
        yield "Train with a teacher. Without one, the model knows only the words of your examples."
        return
    table, own = data.teacher.tables.general, (e for e in data.train if not e.made_up)
    known = [word in table.numbers for e in own for word in e.turn.words if word.isalpha()]
    if sum(known) < _FLUENT * len(known):
        yield (
            f"Name a teacher of your language with --teacher. This one knows "
            f"{sum(known) / len(known):.0%} of the words in your examples."
        )


def _about_sizes(sizes: Counter[str]) -> Iterator[str]:
    # `inform` needs no examples, since a prompt tells what its answer is.
    smallest_first = sorted(sizes.keys() - {INFORM}, key=lambda act: (sizes[act], act))
    if few := [act for act in smallest_first if sizes[act] < _FEW]:
        yield f"Add examples of {_listed(few)}. Fewer than {_FEW} are too few, and 10 work well."


def _about_overlap(data: Dataset, held_out: HeldOut) -> Iterator[str]:
    mistakes: Counter[tuple[str, ...]] = Counter()
    for pair, count in held_out.confusions.items():
        if NULL not in pair:
            mistakes[tuple(sorted(pair))] += count
    judged = [e for e in data.held_out if not (e.made_up or e.written)] or data.held_out
    turns = Counter(example.act for example in judged)
    for (first, second), count in mistakes.most_common():
        if count >= max(_LEAST_MISTAKES, _OVERLAP * (total := turns[first] + turns[second])):
            yield (
                f"Tell {first!r} and {second!r} apart: {count:,} of their {total:,} held-out turns "
                "were taken for each other. Check their labels, add examples that differ only in "
                "what matters, or merge them."
            )
            return


def _about_slots(data: Dataset, slots: Mapping[str, str]) -> Iterator[str]:
    values: defaultdict[str | None, set[str]] = defaultdict(set)
    for example in data.train:
        for item in example.items or ():
            if item.value is not None:
                values[item.slot].add(item.value)
    if unmarked := [slot for slot in slots if not values[slot]]:
        yield (
            f"Mark a value of {_listed(unmarked)} in some requests. Until then, such a slot is "
            "filled only when the bot has asked for it."
        )
    if few := [s for s, kind in slots.items() if kind == "text" and 0 < len(values[s]) < _FEW]:
        yield (
            f"Mark at least {_FEW} different values of {_listed(few)}. A slot that takes any words "
            "is found by the words around it."
        )


def _in_general(data: Dataset, *, is_small: bool) -> Iterator[str]:
    if is_small and not any(example.written for example in data.train):
        yield (
            "Add examples in the words that callers would use. `dialact write` has a language "
            "model write them."
        )
    if NULL not in data.acts:
        yield "Add requests that sound like yours but that the bot should refuse, labelled `null`."
    if not data.dev:
        yield (
            "Measure on real callers' turns with `dialact evaluate`, as they are harder than "
            "examples. `dialact suggest` picks the ones to label."
        )
