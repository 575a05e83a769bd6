"""Every shape that a classifier answers with."""

from typing import Any, Literal

from msgspec import Struct, field

from dialact.acts import Item

Source = Literal["model", "rules"]
Verdict = Literal[
    "accepted",
    "silence",
    "not_understood",
    "unknown_words",
    "unsure",
    "unsupported",
    "incomplete",
    "negated",
    "unfinished",
    "misheard",
]
SkipReason = Literal["filler", "corrected", "negated", "background"]


class RankedAct(Struct, frozen=True, gc=False):
    act: str
    prob: float | None


class Resolved(Struct, frozen=True, gc=False):
    """What the words of a typed value stand for. `others` are rival readings of the same words."""

    type: str
    value: int | float | str
    unit: str | None = None
    others: tuple[int | float | str, ...] = ()


class ResolvedRange(Resolved, frozen=True, gc=False):
    """The value of a slot with `ranges`. An open end is None, and `value` is the first given."""

    from_: int | float | str | None = field(default=None, name="from")
    to: int | float | str | None = None


class Problem(Struct, frozen=True, gc=False):
    """The words that caused a refusal. `start` and `end` are as an item's."""

    slot: str | None
    text: str
    start: int | None
    end: int | None


class Skipped(Struct, frozen=True, gc=False):
    """Words of the best hypothesis that the reading leaves out, and why."""

    reason: SkipReason
    text: str
    start: int
    end: int


class ScoredItem(Struct, frozen=True, gc=False):
    """An item with the probability that the turn holds it, and the caller's words for its value.

    `start` and `end` index the best hypothesis as it was sent.
    """

    act: str
    slot: str | None
    value: str | None
    prob: float | None
    text: str | None = None
    start: int | None = None
    end: int | None = None
    resolved: Resolved | None = None


class Parse(Struct, frozen=True, gc=False):
    """One reading of the whole turn."""

    semantics: str
    prob: float | None
    items: tuple[Item, ...]


class ModelId(Struct, frozen=True, gc=False):
    name: str
    version: str


class Term(Struct, frozen=True):
    """`contribution` is `value` times `weight`."""

    feature: str
    value: float
    weight: float
    contribution: float


class Evidence(Struct, frozen=True):
    """Why `target`, an act or an item, has its score. The terms add up to the score."""

    target: str
    score: float
    terms: tuple[Term, ...]


class WeightedText(Struct, frozen=True):
    text: str
    prob: float


class Explanation(Struct, frozen=True):
    """The evidence, and the turn as it was understood."""

    verdict: Verdict
    evidence: tuple[Evidence, ...]
    rule_parse: str | None
    unknown_words: tuple[str, ...]
    unknown_context: tuple[str, ...]
    sent: str  # the best hypothesis, which the offsets of items index
    skipped: tuple[Skipped, ...]
    hypotheses: tuple[WeightedText, ...]
    network: tuple[tuple[WeightedText, ...], ...] | None


class Result(Struct, frozen=True, omit_defaults=True, gc=False):
    """What a turn means. If `accepted` is false, ask again rather than act on it."""

    act: str
    acts: tuple[str, ...]  # the turn's requests in spoken order, of which `act` is the first
    confidence: float | None
    accepted: bool
    certainty: float | None  # that the turn is in scope, and the whole reading is right
    verdict: Verdict
    problem: Problem | None
    source: Source
    ranking: tuple[RankedAct, ...]
    items: tuple[ScoredItem, ...]
    parses: tuple[Parse, ...]
    text: str
    model: ModelId
    explain: Explanation | None = None


class ModelCard(Struct, frozen=True):
    """What a model is, what it can answer, and where it came from."""

    name: str
    version: str
    format: int
    kind: str
    acts: tuple[str, ...]
    slots: dict[str, tuple[str, ...]]  # the values of each slot that is a list
    slot_kinds: dict[str, str]
    context: tuple[str, ...]  # the system acts, as "request(food)", and other keys that it uses
    features: tuple[str, ...]
    nonzero_weights: int
    has_grammar: bool
    thresholds: dict[str, float | None]
    examples: tuple[dict[str, Any], ...]
    provenance: dict[str, Any]
