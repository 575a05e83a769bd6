"""The figures of one model on one set of turns. Their fields are the keys of the JSON."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct

from dialact.acts import NULL
from dialact.result import ModelId, Verdict
from dialact_training.evaluation.judging import Agreement, judge_spans, pooled
from dialact_training.evaluation.metrics import (
    calibration_error,
    reliability,
    wilson_interval,
)
from dialact_training.evaluation.mistakes import Mistake, mistakes
from dialact_training.evaluation.outcomes import Outcome, with_items

_CONFIDENT_MISTAKES = 10


class Share(Struct, frozen=True):
    """`count` of `total` turns, with the 95% interval."""

    value: float
    low: float
    high: float
    count: int
    total: int


class Calibration(Struct, frozen=True):
    error: float
    bins: list[tuple[float, float, int]]  # mean probability, share right, count


class ActFigures(Struct, frozen=True):
    act: str
    turns: int
    precision: float | None  # None if the model never gave the act
    recall: float | None  # None if no turn has it
    f1: float


class VerdictFigures(Struct, frozen=True):
    verdict: Verdict
    turns: int
    right: float  # the share of them that were in scope, and wholly right


class Confusion(Struct, frozen=True):
    true: str
    predicted: str
    turns: int


class ItemFigures(Struct, frozen=True):
    precision: float
    recall: float
    f1: float
    exact: Share | None
    exact_with_items: Share | None
    exact_accepted: Share | None
    calibration: Calibration | None
    parse_calibration: Calibration | None


class SlotFigures(Struct, frozen=True):
    slot: str
    values: int  # in the labels
    precision: float | None  # None if the model never gave the slot
    recall: float | None  # None if no turn has it
    f1: float


class SpanFigures(Struct, frozen=True):
    """Of each slot with its words, on the turns whose labels place their values."""

    precision: float
    recall: float
    f1: float
    exact: Share | None  # the act too


class Evaluation(Struct, frozen=True):
    """A figure is None where no turn counts towards it. In scope means not labelled `null`."""

    model: ModelId
    turns: int
    wrong_and_accepted: Share | None
    certainty_calibration: Calibration | None
    accuracy: Share | None
    macro_f1: float
    calibration: Calibration | None
    accepted: Share | None
    accuracy_accepted: Share | None
    in_scope_accuracy: Share | None
    in_scope_accepted: Share | None
    in_scope_right_and_accepted: Share | None
    null_refused: Share | None
    rules_answered: Share | None
    rules_accuracy: Share | None
    items: ItemFigures | None
    spans: SpanFigures | None
    verdicts: list[VerdictFigures]
    acts: list[ActFigures]
    slots: list[SlotFigures]
    confusions: list[Confusion]
    confident_mistakes: list[Mistake]


def share(judgements: Iterable[bool]) -> Share | None:
    tally = Counter(judgements)
    count, total = tally[True], tally.total()
    return Share(count / total, *wilson_interval(count, total), count, total) if total else None


def _calibration(claims: Iterable[tuple[float | None, bool]]) -> Calibration | None:
    measured = [(prob, right) for prob, right in claims if prob is not None]
    if not measured:
        return None
    probs, right = zip(*measured, strict=True)
    return Calibration(calibration_error(probs, right), reliability(probs, right))


def _act_figures(outcomes: Sequence[Outcome]) -> list[ActFigures]:
    true = Counter(outcome.true.act for outcome in outcomes)
    given = Counter(outcome.result.act for outcome in outcomes)
    right = Counter(outcome.true.act for outcome in outcomes if outcome.act_right)
    return [
        ActFigures(
            act,
            turns=true[act],
            precision=right[act] / given[act] if given[act] else None,
            recall=right[act] / true[act] if true[act] else None,
            f1=2 * right[act] / (true[act] + given[act]),
        )
        for act in sorted(true | given, key=lambda act: (-true[act], act))
    ]


def _verdict_figures(outcomes: Sequence[Outcome]) -> list[VerdictFigures]:
    given = Counter(outcome.result.verdict for outcome in outcomes)
    right = Counter(outcome.result.verdict for outcome in outcomes if outcome.deserves_acceptance)
    return [VerdictFigures(each, turns, right[each] / turns) for each, turns in given.most_common()]


def _item_figures(outcomes: Sequence[Outcome]) -> ItemFigures | None:
    if not outcomes:
        return None
    scores = pooled(outcome.agreement for outcome in outcomes)
    return ItemFigures(
        precision=scores.precision,
        recall=scores.recall,
        f1=scores.f1,
        exact=share(o.items_right for o in outcomes),
        exact_with_items=share(o.items_right for o in outcomes if o.true.items),
        exact_accepted=share(o.items_right for o in outcomes if o.result.accepted),
        calibration=_calibration(
            (scored.prob, item not in o.agreement.extra)
            for o in outcomes
            for scored, item in zip(o.result.items, o.items, strict=True)
        ),
        parse_calibration=_calibration(
            (o.result.parses[0].prob, o.all_right) for o in outcomes if o.result.parses
        ),
    )


def _slot_figures(outcomes: Sequence[Outcome]) -> list[SlotFigures]:
    parts = pooled(outcome.agreement for outcome in outcomes)
    figures = []
    for slot in {item.slot for part in parts for item in part if item.slot}:
        own = Agreement(*([item for item in part if item.slot == slot] for part in parts))
        values = len(own.right) + len(own.missed)
        precision = own.precision if own.right or own.extra else None
        figures.append(SlotFigures(slot, values, precision, own.recall if values else None, own.f1))
    return sorted(figures, key=lambda each: (-each.values, each.slot))


def _span_figures(outcomes: Sequence[Outcome]) -> SpanFigures | None:
    if not any(outcome.true.spans for outcome in outcomes):
        return None
    # A turn without values has nothing to place, so it counts with those that place theirs.
    placed = [
        (outcome.act_right, judge_spans(outcome.true, outcome.result.items))
        for outcome in outcomes
        if outcome.true.spans is not None or not any(i.value for i in outcome.true.items or ())
    ]
    total = pooled(agreement for _, agreement in placed)
    exact = share(act_right and agreement.exact for act_right, agreement in placed)
    return SpanFigures(total.precision, total.recall, total.f1, exact)


def measure(outcomes: Sequence[Outcome]) -> Evaluation:
    acts = _act_figures(outcomes)
    labelled = [figures.f1 for figures in acts if figures.turns]
    in_scope = [o for o in outcomes if o.true.act != NULL]
    itemised = with_items(outcomes)
    confused = Counter((o.true.act, o.result.act) for o in outcomes if not o.act_right)
    return Evaluation(
        model=outcomes[0].result.model,
        turns=len(outcomes),
        wrong_and_accepted=share(o.wrong_and_accepted for o in outcomes),
        certainty_calibration=_calibration((o.certainty, o.deserves_acceptance) for o in outcomes),
        accuracy=share(o.act_right for o in outcomes),
        macro_f1=sum(labelled) / len(labelled),
        calibration=_calibration((o.result.confidence, o.act_right) for o in outcomes),
        accepted=share(o.result.accepted for o in outcomes),
        accuracy_accepted=share(o.act_right for o in outcomes if o.result.accepted),
        in_scope_accuracy=share(o.act_right for o in in_scope),
        in_scope_accepted=share(o.result.accepted for o in in_scope),
        in_scope_right_and_accepted=share(o.act_right and o.result.accepted for o in in_scope),
        null_refused=share(not o.result.accepted for o in outcomes if o.true.act == NULL),
        rules_answered=share(o.result.source == "rules" for o in outcomes),
        rules_accuracy=share(o.act_right for o in outcomes if o.result.source == "rules"),
        items=_item_figures(itemised),
        spans=_span_figures(itemised),
        verdicts=_verdict_figures(outcomes),
        acts=acts,
        slots=_slot_figures(itemised),
        confusions=[Confusion(*pair, turns) for pair, turns in confused.most_common()],
        confident_mistakes=mistakes(outcomes)[:_CONFIDENT_MISTAKES],
    )
