"""Expected n-gram counts of a confusion network (CNet in Chen, Wang and Rudnicky 2013)."""

from dialact.features.settings import FeatureSettings
from dialact.features.vocabulary import Tally
from dialact.input.turn import Turn


def network_words(turn: Turn, settings: FeatureSettings, tally: Tally) -> None:
    """Count each n-gram by the probability of the paths that hold it, empty arcs skipped."""
    children, counts = tally.children, tally.counts
    floor, order = settings.floor, settings.network_order or settings.order
    start = (1.0, children[tally.root], 1)
    # The n-grams that the next word can extend: (probability, their children, length with it).
    prefixes = [start]
    for bin_ in turn.network or ():
        arcs, empty = bin_.arcs, bin_.empty
        extendable = [start]
        for prefix in prefixes:
            reach, following, size = prefix
            for prob, word in arcs:
                prob *= reach
                if prob < floor:
                    break  # arcs are sorted, so the rest are below the floor too
                node = following.get(word)
                if node is not None:
                    counts[node] = counts.get(node, 0.0) + prob
                    if size < order:
                        extendable.append((prob, children[node], size + 1))
            if prefix is not start and reach * empty > floor:
                extendable.append((reach * empty, following, size))
        prefixes = extendable
