"""A turn of a DSTC2 or DSTC3 `log.json`."""

from collections.abc import Iterable, Iterator
from typing import Any

from msgspec import Struct, to_builtins

from dialact.acts import Item
from dialact.errors import TurnError
from dialact.input.recognisers.node import ForeignError, Node
from dialact.input.request import RequestContext, ScoredText, ScoredWord, convert


class Act(Struct):
    act: str
    slots: list[tuple[str, str | bool | int]] = []


class _Hypothesis(Struct, rename="kebab", gc=False):
    asr_hyp: str
    score: float


class _Arc(Struct, gc=False):
    word: str
    score: float


class _Bin(Struct, gc=False):
    arcs: list[_Arc]


class Recognition(Struct, rename="kebab"):
    asr_hyps: list[_Hypothesis]
    cnet: list[_Bin] | None = None

    def nbest(self) -> list[str | ScoredText]:
        return [ScoredText(each.asr_hyp, logprob=each.score) for each in self.asr_hyps]

    def network(self) -> list[list[ScoredWord]] | None:
        if self.cnet is None:
            return None
        return [[ScoredWord(arc.word, logprob=arc.score) for arc in b.arcs] for b in self.cnet]


class _Input(Struct):
    batch: Recognition | None = None
    live: Recognition | None = None


class _Output(Struct, rename="kebab"):
    dialog_acts: list[Act] = []


class LogTurn(Struct):
    input: _Input
    output: _Output | None = None

    def context(self) -> RequestContext:
        acts = self.output.dialog_acts if self.output else []
        return RequestContext("|".join(map(str, items_of(acts))))


def items_of(acts: Iterable[Act]) -> Iterator[Item]:
    """The items of the system's or the user's acts."""
    for act in acts:
        if not act.slots:
            yield Item(act.act)
        for slot, value in act.slots:
            if slot == "slot":
                yield Item(act.act, str(value))
            else:
                yield Item(act.act, None if slot == "this" else slot, str(value))


def request(payload: object) -> dict[str, Any]:
    if (turns := Node(payload)["turns"]).is_list:
        raise turns.refusal("this is a whole log; send one of its turns")
    try:
        turn = convert(payload, LogTurn)
    except TurnError as error:
        raise ForeignError(error.message, field=error.field) from None
    heard = turn.input.batch or turn.input.live
    if heard is None:
        raise ForeignError("expected `batch` or `live`", field="input")
    keys = {"nbest": heard.nbest(), "cnet": heard.network(), "context": turn.context()}
    # `convert` checks the limits of plain data, but trusts a struct.
    return {key: to_builtins(value) for key, value in keys.items()}
