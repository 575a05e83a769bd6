"""Keeps card, account and phone numbers and e-mail addresses out of what a model learns from."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache

from msgspec.structs import replace

from dialact.acts import Item, in_order
from dialact.input.tokens import Words, words_of
from dialact.input.turn import Bin, Hypothesis, Turn
from dialact.slots.kinds import PatternKind, SlotKind
from dialact.slots.typed.expression import Expression
from dialact_training.data.dataset import Dataset, Example, Span
from dialact_training.data.private_numbers import (
    NUMBER_WORDS,
    Run,
    may_be_private,
    runs_in,
    secrets_in,
)
from dialact_training.data.readers.labels import fold, group_of
from dialact_training.data.stand_ins import Edit, Rewriter, StandIns, edited, moved, written_as

_PUBLIC_KINDS = ("list", "date", "time", "duration", "money")
_SIGN = re.compile(r"[\d@]")


def without_private_numbers(data: Dataset) -> Dataset:
    """The data with made-up digits and addresses, which do not depend on the real ones."""
    stand_ins = StandIns(set(_public(data)))
    _fit_patterns(data, stand_ins)
    train, dev = (
        [_example(example, data.kinds, stand_ins) for example in part]
        for part in (data.train, data.dev)
    )
    unlabelled = [_turn(turn, Rewriter(stand_ins))[0] for turn in data.unlabelled]

    @cache
    def group(name: str) -> str:
        # A caller's number may name a group. A recording's name is long too, but is no secret.
        secret = not re.search(r"[^\W\d]", name) or secrets_in(name) & stand_ins.given.keys()
        return Rewriter(stand_ins).rewrite(name) if secret else name

    def regrouped(old: Example, new: Example) -> Example:
        if new is not old and old.group == group_of(old.turn):
            return replace(new, group=group_of(new.turn))
        if _SIGN.search(old.group) and (name := group(old.group)) != old.group:
            return replace(new, group=name)
        return new

    train, dev = list(map(regrouped, data.train, train)), list(map(regrouped, data.dev, dev))
    return replace(data, train=train, dev=dev, unlabelled=unlabelled)


def _public(data: Dataset) -> Iterator[str]:
    """The numbers and addresses that the user listed, or labelled as what is no secret."""
    phrases = [
        phrase
        for values in data.ontology.values()
        for value, synonyms in values.items()
        for phrase in (value, *synonyms)
    ]
    if slots := {slot for slot, kind in data.kinds.items() if kind in _PUBLIC_KINDS}:
        for example in (*data.train, *data.dev):
            phrases += [item.value or "" for item in example.items or () if item.slot in slots]
            phrases += [_words(example, span) for span in example.spans or () if span.slot in slots]
    for phrase in set(phrases):
        if may_be_private(words_of(phrase)):
            yield from secrets_in(phrase)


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


def _words(example: Example, span: Span) -> str:
    return example.turn.hypotheses[0].text[span.start : span.end]


def _notice_values(items: Sequence[Item], rewriter: Rewriter) -> bool:
    values = [item.value for item in items if item.value and may_be_private(words_of(item.value))]
    return rewriter.notice(values)


def _example(example: Example, kinds: Mapping[str, SlotKind], stand_ins: StandIns) -> Example:
    rewriter = Rewriter(stand_ins)
    public = [span for span in example.spans or () if kinds.get(span.slot) in _PUBLIC_KINDS]
    turn, edits = _turn(example.turn, rewriter, example.items or (), public)
    if turn is example.turn:
        return example
    text = turn.hypotheses[0].text
    spans, values = [], {}
    for span in example.spans or ():
        start, end = moved(span.start, edits, is_end=False), moved(span.end, edits, is_end=True)
        old, new = _words(example, span), text[start:end]
        value = span.value
        if value and span not in public:
            # A given value that has the digits of its words follows them.
            for before, after in zip(runs_in(old), runs_in(new), strict=False):
                if before.digits != after.digits and len(before.digits) == len(after.digits):
                    rewriter.numbers[before.digits] = after.digits
            value = rewriter.rewrite(value)
        spans.append(replace(span, start=start, end=end, value=value))
        values[span.slot, span.value or fold(old)] = value or fold(new)

    def rewritten(item: Item) -> Item:
        if item.value is None or kinds.get(item.slot or "") in _PUBLIC_KINDS:
            return item
        placed = values.get((item.slot or "", item.value))
        return replace(item, value=placed or rewriter.rewrite(item.value))

    items = example.items and in_order(map(rewritten, example.items))
    return replace(example, turn=turn, items=items, spans=example.spans and tuple(spans))


def _turn(
    turn: Turn, rewriter: Rewriter, labels: Sequence[Item] = (), public: Sequence[Span] = ()
) -> tuple[Turn, list[Edit]]:
    """The turn, itself if nothing in it or its labels is private, and its best text's edits."""
    context, network = turn.context, turn.network
    best = _masked(turn.hypotheses[0].text, public) or " ".join(turn.words)
    texts = [best] if may_be_private(turn.words) else []
    texts += [h.text or " ".join(h.words) for h in turn.hypotheses[1:] if may_be_private(h.words)]
    if network:
        if may_be_private(path := list(_best_path(network).values())):
            texts.append(" ".join(path))
        texts += [
            word
            for each in network
            for _, word in each.arcs
            if not word.isalpha() and _SIGN.search(word)
        ]
    heard = rewriter.notice(texts)
    previous = context.previous_words
    before = bool(previous and may_be_private(previous) and rewriter.notice([" ".join(previous)]))
    if not (_notice_values((*context.system_act, *labels), rewriter) or heard or before):
        return turn, []

    edits = rewriter.edits(best)
    hypotheses = [_hypothesis(turn.hypotheses[0], edits)]
    for rival in turn.hypotheses[1:]:
        hypotheses.append(_hypothesis(rival, rewriter.edits(rival.text or " ".join(rival.words))))
    system_act = (
        replace(item, value=item.value and rewriter.rewrite(item.value))
        for item in context.system_act
    )
    context = replace(
        context,
        system_act=in_order(system_act),
        previous_words=previous and words_of(rewriter.rewrite(" ".join(previous))),
    )
    network = network and _network(network, rewriter, heard=heard)
    return replace(turn, hypotheses=tuple(hypotheses), network=network, context=context), edits


def _masked(text: str, spans: Sequence[Span]) -> str:
    for span in spans:
        text = text[: span.start] + "|" * (span.end - span.start) + text[span.end :]
    return text


def _hypothesis(hypothesis: Hypothesis, edits: Sequence[Edit]) -> Hypothesis:
    if not edits:
        return hypothesis
    text = edited(hypothesis.text or " ".join(hypothesis.words), edits)
    return Hypothesis(words_of(text), hypothesis.prob, hypothesis.text and text)


def _best_path(network: Sequence[Bin]) -> dict[int, str]:
    """The likeliest word of each bin that is likelier to have one than none."""
    return {
        position: each.arcs[0][1]
        for position, each in enumerate(network)
        if each.arcs and each.arcs[0][0] >= each.empty
    }


def _network(network: Sequence[Bin], rewriter: Rewriter, *, heard: bool) -> tuple[Bin, ...]:
    """The best path reads as a hypothesis would. Where a number was `heard`, so may any rival."""
    path = _best_path(network)
    text = " ".join(path.values())
    edits = rewriter.edits(text)
    text, start = edited(text, edits), 0
    best: dict[int, Words] = {}
    for position, word in path.items():
        end = start + len(word)
        stretch = slice(moved(start, edits, is_end=False), moved(end, edits, is_end=True))
        best[position], start = tuple(text[stretch].split()), end + 1
    bins = []
    for position, each in enumerate(network):
        arcs: dict[str, float] = defaultdict(float)
        for rank, (prob, word) in enumerate(each.arcs):
            if rank == 0 and position in best:
                arcs[best[position][0]] += prob
            elif word.isalpha() and word not in NUMBER_WORDS:
                arcs[word] += prob
            else:
                arcs[rewriter.scramble(word) if heard else rewriter.rewrite(word)] += prob
        bins.append(Bin(sorted(((p, word) for word, p in arcs.items()), reverse=True), each.empty))
    return tuple(bins)
