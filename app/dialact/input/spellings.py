"""A model's other spellings of words, such as "okay" for "ok"."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from dialact.input.tokens import Words, extents_of, words_of
from dialact.input.turn import Bin, Hypothesis, Turn, rank_hypotheses


class Spellings:
    """Rewrites phrases to the one word that a model knows each by, longest phrase first."""

    def __init__(self, word_by_phrase: Mapping[str, str]) -> None:
        self._word = {words_of(phrase): word for phrase, word in word_by_phrase.items()}
        self._openers = {phrase[0] for phrase in self._word if phrase}
        self._longest = max(map(len, self._word), default=0)

    def _phrases(self, words: Words) -> Iterator[tuple[str, int, int]]:
        """Each new word, with the first and last of the words that it replaces."""
        start = 0
        while start < len(words):
            phrases = (words[start : start + size] for size in range(self._longest, 1, -1))
            phrase = next((each for each in phrases if each in self._word), (words[start],))
            yield self._word.get(phrase, phrase[0]), start, start + len(phrase) - 1
            start += len(phrase)

    def _respell(self, words: Words) -> Words:
        if self._openers.isdisjoint(words):
            return words
        return tuple([word for word, _, _ in self._phrases(words)])

    def _located(self, respelled: Hypothesis) -> Hypothesis:
        """A word that replaces a phrase stands where the whole phrase did."""
        sent = words_of(respelled.text)
        if not respelled.text or len(sent) == len(respelled.words):
            return respelled
        old = extents_of(respelled.text)
        extents = [(old[first][0], old[last][1]) for _, first, last in self._phrases(sent)]
        return replace(respelled, extents=tuple(extents))

    def apply(self, turn: Turn) -> Turn:
        if not self._word:
            return turn
        hypotheses = rank_hypotheses(
            [(self._respell(h.words), h.prob, h.text) for h in turn.hypotheses]
        )
        network = turn.network and tuple(
            Bin([(prob, self._word.get((word,), word)) for prob, word in bin_.arcs], bin_.empty)
            for bin_ in turn.network
        )
        context = turn.context
        if context.previous_words:
            context = replace(context, previous_words=self._respell(context.previous_words))
        located = tuple(map(self._located, hypotheses))
        return replace(turn, hypotheses=located, network=network, context=context)
