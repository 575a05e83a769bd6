"""Words as format 1 learned them: cut at every symbol, so that "7:30" is "7" and "30"."""

from msgspec.structs import replace

from dialact.input.tokens import Words, plain_words, words_of
from dialact.input.turn import Bin, Turn, best_paths, rank_hypotheses


def _cut(words: Words) -> Words:
    return tuple([part for word in words for part in _parts(word)])


def _parts(word: str) -> list[str]:
    return [word] if word.isalnum() else plain_words(word)


def cut_words_of(text: str) -> Words:
    return _cut(words_of(text))


def _cut_bin(bin_: Bin) -> list[Bin]:
    """An arc of several parts spreads over as many bins."""
    if all(word.isalnum() for _, word in bin_.arcs):
        return [bin_]
    columns: dict[int, dict[str, float]] = {}
    for prob, word in bin_.arcs:
        for place, part in enumerate(_parts(word)):
            column = columns.setdefault(place, {})
            column[part] = column.get(part, 0.0) + prob
    return [
        Bin(sorted(zip(probs.values(), probs, strict=True), reverse=True), 1 - sum(probs.values()))
        for probs in columns.values()
    ]


def cut_turn(turn: Turn) -> Turn:
    hypotheses = rank_hypotheses([(_cut(h.words), h.prob, "") for h in turn.hypotheses])
    network = turn.network and tuple(part for bin_ in turn.network for part in _cut_bin(bin_))
    if network and not any(hypothesis.text for hypothesis in turn.hypotheses):
        hypotheses = best_paths(network)  # as they were found, through the bins of the parts
    previous = turn.context.previous_words
    context = replace(turn.context, previous_words=previous and _cut(previous))
    return Turn(hypotheses, network, context, turn.confidence, turn.final)
