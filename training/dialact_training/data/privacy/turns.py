"""Puts stand-ins into every part of a turn: its hypotheses, its network and its context."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from dialact.acts import Item, in_order
from dialact.input.tokens import Words, words_of
from dialact.input.turn import Bin, Hypothesis, Turn
from dialact_training.data.dataset import Span
from dialact_training.data.privacy.numbers import MASK, NUMBER_WORDS, may_be_private
from dialact_training.data.privacy.stand_ins import Edit, Rewriter, edited, moved

DIGIT_OR_AT = re.compile(r"[\d@]")


def _notice_values(items: Sequence[Item], rewriter: Rewriter) -> bool:
    values = [item.value for item in items if item.value and may_be_private(words_of(item.value))]
    return rewriter.notice(values)


def filtered_turn(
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
            if not word.isalpha() and DIGIT_OR_AT.search(word)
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
        text = text[: span.start] + MASK * (span.end - span.start) + text[span.end :]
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
