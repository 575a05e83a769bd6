"""The features that exist, as a trie, and the counting of them in a turn.

A feature is a path of tokens, such as ("nbest_words", "thai", "food"), and its node's number is
its column. Training counts against a trie that grows, and serving against one that holds only
the features with a weight. The same walk does both, and in serving stops at the first token
that leads to no weight.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Protocol

ROOT = 0


class Children(Protocol):
    def get(self, token: str, /) -> int | None: ...


class Vocabulary:
    """A fixed trie. Node `i` is `tokens[i]` below `parents[i]`; node 0 is the root."""

    def __init__(self, parents: list[int], tokens: list[str]) -> None:
        self.parents = parents
        self.tokens = tokens
        branches: dict[int, dict[str, int]] = {}
        shared = dict(zip(tokens, tokens, strict=True))  # one string a token stays in the CPU cache
        for node in range(1, len(parents)):
            branches.setdefault(parents[node], {})[shared[tokens[node]]] = node
        leaf: dict[str, int] = {}
        self.children: list[Children] = [branches.get(node, leaf) for node in range(len(parents))]

    def __len__(self) -> int:
        return len(self.parents)

    def path(self, node: int) -> tuple[str, ...]:
        """The feature set's name, then the feature's tokens."""
        tokens = []
        while node != ROOT:
            tokens.append(self.tokens[node])
            node = self.parents[node]
        return tuple(reversed(tokens))

    def name(self, node: int) -> str:
        feature_set, *tokens = self.path(node) or ("",)
        return f"{feature_set}: {' '.join(tokens)}"


class Tally:
    """Adds the features below one node of a vocabulary to `counts`."""

    __slots__ = ("children", "counts", "root")

    def __init__(self, children: list[Children], root: int, counts: dict[int, float]) -> None:
        self.children = children
        self.root = root
        self.counts = counts

    def below(self, token: str) -> "Tally | None":
        """The tally of the features that start with `token`, if there are any."""
        node = self.children[self.root].get(token)
        return None if node is None else Tally(self.children, node, self.counts)

    def add(self, tokens: Iterable[str], weight: float = 1.0) -> None:
        node: int | None = self.root
        assert node is not None
        for token in tokens:
            if (node := self.children[node].get(token)) is None:
                return
        self.counts[node] = self.counts.get(node, 0.0) + weight

    def add_each(self, weights: Mapping[str, float]) -> None:
        """Add each token as a feature of its own."""
        counts, following = self.counts, self.children[self.root]
        for token, weight in weights.items():
            if (node := following.get(token)) is not None:
                counts[node] = counts.get(node, 0.0) + weight

    def add_ngrams(self, tokens: Sequence[str], weight: float, order: int) -> None:
        """Add every run of one to `order` tokens."""
        children, counts, first = self.children, self.counts, self.children[self.root]
        size = len(tokens)
        for start, token in enumerate(tokens):
            node, position, end = first.get(token), start + 1, start + order
            end = end if end < size else size
            while node is not None:
                counts[node] = counts.get(node, 0.0) + weight
                if position == end:
                    break
                node = children[node].get(tokens[position])
                position += 1
