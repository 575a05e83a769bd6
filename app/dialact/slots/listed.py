"""The listed values of a model's slots, and the search for them in words and networks."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from dialact.features import FeatureSettings, Vocabulary
from dialact.features.network import network_words
from dialact.features.vocabulary import ROOT, Tally
from dialact.input.tokens import Words, words_of
from dialact.input.turn import Turn

NETWORK_FLOOR = 0.003  # a phrase that is less likely than this in a network is ignored


class ListedValue(Struct, frozen=True, array_like=True, omit_defaults=True, gc=False):
    """`phrases` and `sound_alikes` are normalised words, joined by spaces."""

    slot: str
    value: str
    phrases: tuple[str, ...] | None = None  # None if it is said as it is written
    sound_alikes: tuple[str, ...] = ()
    public: bool = False  # whether the user supplied it in a list, and not only in a sentence

    def said_as(self) -> list[Words]:
        if self.phrases is None:
            return [words_of(self.value)]
        return [tuple(phrase.split()) for phrase in self.phrases]


class Listing(Struct, gc=False):
    """What one phrase stands for."""

    values: dict[str, str]  # by slot
    exact: bool  # False if the phrase only sounds like its values


class Lexicon:
    """A trie of phrases, so that a search costs the same however many values there are."""

    def __init__(self, values: Sequence[ListedValue]) -> None:
        parents, tokens = [ROOT], [""]
        nodes: dict[tuple[int, str], int] = {}
        self._listings: dict[int, Listing] = {}
        phrases = [(words, True, each) for each in values for words in each.said_as() if words]
        self.words = frozenset(word for words, _, _ in phrases for word in words)
        phrases += [(tuple(s.split()), False, each) for each in values for s in each.sound_alikes]
        for words, exact, entry in phrases:
            node = ROOT
            for word in words:
                child = nodes.setdefault((node, word), len(parents))
                if child == len(parents):
                    parents.append(node)
                    tokens.append(word)
                node = child
            listing = self._listings.setdefault(node, Listing({}, exact))
            if listing.exact == exact:
                listing.values.setdefault(entry.slot, entry.value)
        self._children = Vocabulary(parents, tokens).children
        self.openers = frozenset(word for node, word in nodes if node == ROOT)
        longest = max((len(words) for words, _, _ in phrases), default=1)
        self._settings = FeatureSettings((), order=longest, floor=NETWORK_FLOOR)

    def find(self, words: Sequence[str]) -> Iterator[tuple[int, int, Listing]]:
        """The start and end of each listed phrase, overlapping ones too."""
        children, listings, size = self._children, self._listings, len(words)
        for start, node in enumerate(map(children[ROOT].get, words)):
            end = start + 1
            while node is not None:
                if node in listings:
                    yield start, end, listings[node]
                if end == size:
                    break
                node = children[node].get(words[end])
                end += 1

    def in_network(self, turn: Turn) -> Iterator[tuple[Listing, float]]:
        """Each phrase of the turn's network, with its expected count."""
        openers = self.openers
        for position, bin_ in enumerate(turn.network or ()):
            for prob, word in bin_.arcs:
                if word in openers and prob >= NETWORK_FLOOR:
                    # No phrase starts before the first opening word.
                    return self._expected(Turn(turn.hypotheses, (turn.network or ())[position:]))
        return iter(())

    def _expected(self, turn: Turn) -> Iterator[tuple[Listing, float]]:
        counts: dict[int, float] = {}
        network_words(turn, self._settings, Tally(self._children, ROOT, counts))
        for node, count in counts.items():
            if (listing := self._listings.get(node)) and listing.exact:
                yield listing, count
