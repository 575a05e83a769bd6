"""Pools the evidence for each value over a turn's N-best list and network."""

from collections.abc import Sequence

from dialact.input.turn import Turn
from dialact.readings.decoding.candidates import Candidate, PooledValue, choices_of
from dialact.slots.mentions import Slots
from dialact.slots.sentence import Mention, Sentence
from dialact.slots.spans import Bias, SpanModel

_ALWAYS_READ = 0.2  # the span model reads a hypothesis this likely, whatever it holds
_LEAST_OPEN = 0.05  # and one this likely, where any words may be a value
_MOST_READ = 3  # hypotheses
_LEAST_OPEN_BELIEF = 0.01
# Words that only sound like a listed value give it at most this likely: too little to accept.
_SOUND_ALIKE_TRUST = 0.6
_MOST_POOLED = 40
_EPSILON = 1e-3


class Pool:
    def __init__(self, slots: Slots, spans: SpanModel) -> None:
        self._slots, self._spans = slots, spans
        # Roles come commonest first.
        self._usual_role = {r.slot: index for index, r in reversed([*enumerate(spans.roles)])}
        self._lists = {slot for slot in self._usual_role if slots.kinds[slot] == "list"}
        self._open = any(slots.kinds[slot] != "list" for slot in self._usual_role)

    def candidates(self, sentence: Sentence, bias: Bias, turn: Turn) -> list[Candidate]:
        """What one hypothesis may mean, in the order of its words."""
        roles, slots, now, candidates = self._spans.roles, self._slots, turn.context.now, []
        for start, end, role, log_odds in self._spans.likely(sentence, bias):
            slot = roles[role].slot
            if sentence.words is not sentence.hypothesis.words:
                end = sentence.before_possessive(start, end, slot)
            mention = sentence.mentions.get((start, end))
            value, resolved = slots.value_of(sentence, start, end, slot, now)
            candidate = Candidate(role, log_odds, value, resolved, sentence, start, end)
            if resolved:
                candidate.proposed = True
                candidate.skipped = slots.first_marked(sentence, start, end, slot) - start
            elif mention and slot in self._lists and slot in mention.listed:
                _note_exactness(candidate, mention)
            candidates.append(candidate)
        return candidates

    def pool(self, sentences: Sequence[Sentence], bias: Bias, turn: Turn) -> list[PooledValue]:
        """The values that a turn may hold, likeliest first."""
        pooled: dict[tuple[str, object], PooledValue] = {}
        read = 0
        for rank, sentence in enumerate(sentences):
            before, prob = len(pooled), sentence.hypothesis.prob
            listed = self._note_listed(pooled, sentence, rank) if sentence.mentions else []
            if read < _MOST_READ and (len(pooled) > before or self._worth_reading(sentence, rank)):
                read += 1
                for entry in listed:
                    entry.read += prob
                self._note_candidates(pooled, self.candidates(sentence, bias, turn), rank, prob)
        for listing, count in self._slots.lexicon.in_network(turn):
            for slot, value in listing.values.items():
                if slot in self._lists:
                    candidate = Candidate(self._usual_role[slot], 0.0, value)
                    entry = pooled.setdefault(
                        (slot, value), PooledValue(slot, candidate, {}, {}, True)
                    )
                    entry.in_network = min(entry.in_network + count, 1.0)
        kept = []
        for entry in pooled.values():
            if entry.read:
                entry.belief = min(sum(entry.meant.values()) * entry.in_list / entry.read, 1.0)
            is_possible = entry.listed and entry.candidate.role in bias.possible.roles
            if entry.belief >= _LEAST_OPEN_BELIEF or is_possible:
                kept.append(entry)
        kept.sort(key=lambda entry: -(entry.belief + _EPSILON * (entry.in_list + entry.in_network)))
        return _grouped(kept[:_MOST_POOLED], sentences)

    def _worth_reading(self, sentence: Sentence, rank: int) -> bool:
        prob = sentence.hypothesis.prob
        if self._open:
            return rank == 0 or prob >= _LEAST_OPEN
        if sentence.mentions:
            return prob >= _ALWAYS_READ
        return rank == 0 and not self._spans.words.knows(sentence.words)

    def _note_listed(
        self, pooled: dict[tuple[str, object], PooledValue], sentence: Sentence, rank: int
    ) -> list[PooledValue]:
        noted = []
        for place, mention in sentence.mentions.items():
            for slot, value in mention.listed.items():
                if slot not in self._lists:
                    continue
                if (entry := pooled.get((slot, value))) is None:
                    candidate = Candidate(
                        self._usual_role[slot], 0.0, value, None, sentence, *place
                    )
                    _note_exactness(candidate, mention)
                    entry = pooled[slot, value] = PooledValue(slot, candidate, {}, {}, True)
                if rank not in entry.places:
                    entry.places[rank] = place
                    entry.in_list += sentence.hypothesis.prob
                    noted.append(entry)
                    if mention.exact and not entry.candidate.proposed:
                        entry.candidate.trust = 1.0  # another hypothesis has the exact words
        return noted

    def _note_candidates(
        self,
        pooled: dict[tuple[str, object], PooledValue],
        candidates: list[Candidate],
        rank: int,
        prob: float,
    ) -> None:
        marginals = choices_of(
            candidates, [candidate.log_odds for candidate in candidates]
        ).marginals()
        for marginal, candidate in sorted(
            zip(marginals, candidates, strict=True), key=lambda m: -m[0]
        ):
            slot = self._spans.roles[candidate.role].slot
            # Typed values pool by what they stand for, so "2,500" backs "twenty five hundred".
            key = (slot, candidate.resolved or candidate.value)
            entry = pooled.get(key) or pooled.setdefault(key, PooledValue(slot, candidate, {}, {}))
            if rank not in entry.places:
                entry.places[rank] = candidate.start, candidate.end
                entry.in_list += prob
                entry.read += prob
            entry.meant[candidate.role] = entry.meant.get(candidate.role, 0.0) + prob * marginal


def _note_exactness(candidate: Candidate, mention: Mention) -> None:
    candidate.proposed = mention.exact
    candidate.trust = 1.0 if mention.exact else _SOUND_ALIKE_TRUST


def _are_rivals(first: PooledValue, second: PooledValue, sentences: Sequence[Sentence]) -> bool:
    """They are if they share words, or fill one slot and are seldom in one hypothesis.

    Any words can pass for a value that is not listed, so it needs a hypothesis that has both.
    """
    together = 0.0
    for rank, (start, end) in second.places.items():
        if place := first.places.get(rank):
            if place[0] < end and start < place[1]:
                return True
            together += sentences[rank].hypothesis.prob
    if not (together or (first.listed and second.listed)) and first.places and second.places:
        return True
    return first.slot == second.slot and 2 * together <= max(first.in_list, second.in_list)


def _grouped(pooled: list[PooledValue], sentences: Sequence[Sentence]) -> list[PooledValue]:
    leaders: list[PooledValue] = []
    for entry in pooled:
        rival = next((each for each in leaders if _are_rivals(each, entry, sentences)), None)
        entry.group = rival.group if rival else len(leaders)
        entry.strongest = not leaders
        if not rival:
            leaders.append(entry)
    return pooled
