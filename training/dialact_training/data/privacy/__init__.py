"""Replaces card, account and phone numbers and e-mail addresses by made-up ones: stand-ins."""

import logging
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from dialact.acts import Item, in_order
from dialact.slots.kinds import PatternKind
from dialact.slots.typed.expression import Expression
from dialact_training.data.dataset import Dataset, Example, Span
from dialact_training.data.privacy.kept import SlotValues
from dialact_training.data.privacy.numbers import Run, runs_in, secrets_in
from dialact_training.data.privacy.stand_ins import Rewriter, StandIns, edited, moved, written_as
from dialact_training.data.privacy.turns import DIGIT_OR_AT, filtered_turn
from dialact_training.data.readers.labels import fold, group_of

__all__ = ["for_outside_model", "without_private_numbers"]

_log = logging.getLogger("dialact_training")


def without_private_numbers(data: Dataset) -> Dataset:
    """The data to train on. The values that a model must be able to answer with are kept."""
    values = SlotValues(data)
    kept = values.kept_secrets()
    stand_ins = StandIns({secret for secrets in kept.values() for secret in secrets})
    filtered = _filtered(data, stand_ins, values.public_slots, values.public_spans())
    if kept:
        _log.info(
            "Keeping %s in the model, as values of %s",
            _counted(stand_ins.public),
            ", ".join(map(repr, sorted(kept))),
        )
    if not stand_ins.given:
        return filtered
    _report(data, filtered, stand_ins)
    # Stand-ins must not change what a slot takes, as a leading zero would turn number to digits.
    inferred = SlotValues(filtered).kinds
    changed = {slot: kind for slot, kind in values.kinds.items() if inferred.get(slot) != kind}
    return replace(filtered, kinds=data.kinds | changed)


def for_outside_model(data: Dataset) -> Dataset:
    """A copy that may leave the machine: it keeps no such number or address, even as a value.

    The ontology loses the values and synonyms that hold one.
    """
    ontology = {
        slot: {
            value: tuple(synonym for synonym in synonyms if not secrets_in(synonym))
            for value, synonyms in values.items()
            if not secrets_in(value)
        }
        for slot, values in data.ontology.items()
    }
    no_spans = [()] * (len(data.train) + len(data.dev))
    return replace(_filtered(data, StandIns(set()), (), no_spans), ontology=ontology)


def _filtered(
    data: Dataset,
    stand_ins: StandIns,
    public_slots: Collection[str],
    public_spans: Sequence[Sequence[Span]],
) -> Dataset:
    """`public_spans` are the words to leave alone in each of `[*data.train, *data.dev]`."""
    _fit_patterns(data, stand_ins)
    old = [*data.train, *data.dev]
    new = [
        _example(example, Rewriter(stand_ins), public_slots, spans)
        for example, spans in zip(old, public_spans, strict=True)
    ]
    unlabelled = [filtered_turn(turn, Rewriter(stand_ins))[0] for turn in data.unlabelled]

    @cache
    def group(name: str) -> str:
        # A caller's number may name a group. A recording's name is long too, but is no secret.
        secret = not re.search(r"[^\W\d]", name) or secrets_in(name) & stand_ins.given.keys()
        return Rewriter(stand_ins).rewrite(name) if secret else name

    def regrouped(old: Example, new: Example) -> Example:
        if new is not old and old.group == group_of(old.turn):
            return replace(new, group=group_of(new.turn))
        if DIGIT_OR_AT.search(old.group) and (name := group(old.group)) != old.group:
            return replace(new, group=name)
        return new

    new, size = list(map(regrouped, old, new)), len(data.train)
    return replace(data, train=new[:size], dev=new[size:], unlabelled=unlabelled)


def _fit_patterns(data: Dataset, stand_ins: StandIns) -> None:
    """A value of a pattern's slot must match it still."""
    patterns = {}
    for slot, kind in data.kinds.items():
        if isinstance(kind, PatternKind):
            with suppress(ValueError):  # the slot's learner reports a bad pattern
                patterns[slot] = Expression(kind.pattern)
    for example in (*data.train, *data.dev) if patterns else ():
        for item in example.items or ():
            if item.value and item.slot in patterns:
                for run in runs_in(item.value, stand_ins.public):
                    if run.private:
                        _fit_pattern(item.value, run, patterns[item.slot], stand_ins)


def _fit_pattern(value: str, run: Run, pattern: Expression, stand_ins: StandIns) -> None:
    in_digits = Run([group._replace(spoken=False) for group in run.groups], True)

    def allows(digits: str) -> bool:
        written = edited(value, list(written_as(value, in_digits, digits)))
        return any(pattern.conformed(form)[0] for form in (written, written.replace(" ", "")))

    stand_ins.fit(run.digits, allows)


def _example(
    example: Example, rewriter: Rewriter, public_slots: Collection[str], public: Sequence[Span]
) -> Example:
    turn, edits = filtered_turn(example.turn, rewriter, example.items or (), public)
    if turn is example.turn:
        return example
    old_text, text = example.turn.hypotheses[0].text, turn.hypotheses[0].text
    spans, values, made_up = [], {}, set()
    for span in example.spans or ():
        start, end = moved(span.start, edits, is_end=False), moved(span.end, edits, is_end=True)
        old, new = old_text[span.start : span.end], text[start:end]
        value = span.value
        if value and span.slot not in public_slots:
            # A given value that has the digits of its words follows them.
            for before, after in zip(runs_in(old), runs_in(new), strict=False):
                if before.digits != after.digits and len(before.digits) == len(after.digits):
                    rewriter.numbers[before.digits] = after.digits
            value = rewriter.rewrite(value)
        spans.append(replace(span, start=start, end=end, value=value))
        values[span.slot, span.value or fold(old)] = value or fold(new)
        if (new, value) != (old, span.value):
            made_up.add(value or fold(new))

    def rewritten(item: Item) -> Item:
        if item.value is None or item.slot in public_slots:
            return item
        value = values.get((item.slot or "", item.value)) or rewriter.rewrite(item.value)
        if value != item.value:
            made_up.add(value)
        return replace(item, value=value)

    return replace(
        example,
        turn=turn,
        items=example.items and in_order(map(rewritten, example.items)),
        spans=example.spans and tuple(spans),
        stand_ins=frozenset(made_up),
    )


def _counted(secrets: Collection[str]) -> str:
    addresses = sum("@" in secret for secret in secrets)
    counts = (
        (len(secrets) - addresses, "long number", "long numbers"),
        (addresses, "e-mail address", "e-mail addresses"),
    )
    return " and ".join(f"{n:,} {one if n == 1 else many}" for n, one, many in counts if n)


def _report(data: Dataset, filtered: Dataset, stand_ins: StandIns) -> None:
    """Logs are kept and shared, so this names slots and shows stand-ins, but no real number."""
    pairs = list(zip((*data.train, *data.dev), (*filtered.train, *filtered.dev), strict=True))
    slots = {i.slot for _, new in pairs for i in new.items or () if i.value in new.stand_ins}
    changed = (new.turn.words for old, new in pairs if new.turn.words != old.turn.words)
    message = f"replaced {_counted(stand_ins.given)} by made-up ones, for privacy"
    if sample := next(changed, None):
        message += f", as in {' '.join(sample)[:100]!r}"
    if slots:
        message += (
            f". Some were values of {', '.join(sorted(map(repr, slots)))}, which the model reads "
            "from the caller's own words; to keep such values, list them in the ontology"
        )
    _log.warning("%s", message)
