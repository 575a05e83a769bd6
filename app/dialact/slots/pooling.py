"""Pools the evidence for each value over a turn's N-best list and network."""

from collections.abc import Sequence

from dialact.input.turn import Turn
from dialact.slots.candidates import Claim, Heard, choices_of
from dialact.slots.mentions import Mention, Sentence, Slots
from dialact.slots.spans import Bias, SpanModel

_ALWAYS_READ = 0.2  # the span model reads a hypothesis this likely, whatever it holds
_OPEN_DEPTH, _LEAST_OPEN = 3, 0.05  # and these, where any words may be a value
_MOST_READ = 3
_LEAST_OPEN_BELIEF = 0.01
# Words that only sound like a listed value give it at most this likely: too little to accept.
_SOUND_ALIKE_TRUST = 0.6
_MOST_HEARD = 40
_EPSILON = 1e-3


class Pool:
    def __init__(self, slots: Slots, spans: SpanModel) -> None:
        self._slots, self._spans = slots, spans
        # Roles come commonest first.
        self._usual_role = {r.slot: index for index, r in reversed([*enumerate(spans.roles)])}
        self._lists = {slot for slot in self._usual_role if slots.kinds[slot] == "list"}
        self._open = any(slots.kinds[slot] != "list" for slot in self._usual_role)

    def claims(self, sentence: Sentence, bias: Bias, turn: Turn) -> list[Claim]:
        """What one hypothesis may mean, in the order of its words."""
        roles, slots, now, claims = self._spans.roles, self._slots, turn.context.now, []
        for start, end, role, log_odds in self._spans.likely(sentence, bias):
            slot = roles[role].slot
            if sentence.words is not sentence.hypothesis.words:
                end = sentence.before_possessive(start, end, slot)
            mention = sentence.mentions.get((start, end))
            value, resolved = slots.value_of(sentence, start, end, slot, now)
            claim = Claim(role, log_odds, value, resolved, sentence, start, end)
            if resolved:
                claim.proposed = True
                claim.skipped = slots.first_marked(sentence, start, end, slot) - start
            elif mention and slot in self._lists and slot in mention.listed:
                _note_exactness(claim, mention)
            claims.append(claim)
        return claims

    def heard(self, sentences: Sequence[Sentence], bias: Bias, turn: Turn) -> list[Heard]:
        """The values that a turn may hold, likeliest first."""
        heard: dict[tuple[str, object], Heard] = {}
        read = 0
        for rank, sentence in enumerate(sentences):
            before, prob = len(heard), sentence.hypothesis.prob
            listed = self._note_listed(heard, sentence, rank) if sentence.mentions else []
            if read < _MOST_READ and (len(heard) > before or self._worth_reading(sentence, rank)):
                read += 1
                for entry in listed:
                    entry.read += prob
                self._note_claims(heard, self.claims(sentence, bias, turn), rank, prob)
        for listing, count in self._slots.lexicon.in_network(turn):
            for slot, value in listing.values.items():
                if slot in self._lists:
                    claim = Claim(self._usual_role[slot], 0.0, value)
                    entry = heard.setdefault((slot, value), Heard(slot, claim, {}, {}, True))
                    entry.in_network = min(entry.in_network + count, 1.0)
        kept = []
        for entry in heard.values():
            if entry.read:
                entry.belief = min(sum(entry.meant.values()) * entry.in_list / entry.read, 1.0)
            is_possible = entry.listed and entry.claim.role in bias.possible.roles
            if entry.belief >= _LEAST_OPEN_BELIEF or is_possible:
                kept.append(entry)
        kept.sort(key=lambda entry: -(entry.belief + _EPSILON * (entry.in_list + entry.in_network)))
        return _grouped(kept[:_MOST_HEARD], sentences)

    def _worth_reading(self, sentence: Sentence, rank: int) -> bool:
        prob = sentence.hypothesis.prob
        if self._open:
            return rank == 0 or (
                prob >= _LEAST_OPEN and (rank < _OPEN_DEPTH or prob > _ALWAYS_READ)
            )
        if sentence.mentions:
            return prob >= _ALWAYS_READ
        return rank == 0 and not self._spans.words.knows(sentence.words)

    def _note_listed(
        self, heard: dict[tuple[str, object], Heard], sentence: Sentence, rank: int
    ) -> list[Heard]:
        noted = []
        for place, mention in sentence.mentions.items():
            for slot, value in mention.listed.items():
                if slot not in self._lists:
                    continue
                if (entry := heard.get((slot, value))) is None:
                    claim = Claim(self._usual_role[slot], 0.0, value, None, sentence, *place)
                    _note_exactness(claim, mention)
                    entry = heard[slot, value] = Heard(slot, claim, {}, {}, True)
                if rank not in entry.places:
                    entry.places[rank] = place
                    entry.in_list += sentence.hypothesis.prob
                    noted.append(entry)
                    if mention.exact and not entry.claim.proposed:
                        entry.claim.trust = 1.0  # a rival hypothesis says it in so many words
        return noted

    def _note_claims(
        self, heard: dict[tuple[str, object], Heard], claims: list[Claim], rank: int, prob: float
    ) -> None:
        marginals = choices_of(claims, [claim.log_odds for claim in claims]).marginals()
        for marginal, claim in sorted(zip(marginals, claims, strict=True), key=lambda m: -m[0]):
            slot = self._spans.roles[claim.role].slot
            # Typed values pool by what they stand for, so "2,500" backs "twenty five hundred".
            key = (slot, claim.resolved or claim.value)
            entry = heard.get(key) or heard.setdefault(key, Heard(slot, claim, {}, {}))
            if rank not in entry.places:
                entry.places[rank] = claim.start, claim.end
                entry.in_list += prob
                entry.read += prob
            entry.meant[claim.role] = entry.meant.get(claim.role, 0.0) + prob * marginal


def _note_exactness(claim: Claim, mention: Mention) -> None:
    claim.proposed = mention.exact
    claim.trust = 1.0 if mention.exact else _SOUND_ALIKE_TRUST


def _are_rivals(first: Heard, second: Heard, sentences: Sequence[Sentence]) -> bool:
    """They are if they share words, or fill one slot and are seldom heard together."""
    together = 0.0
    for rank, (start, end) in second.places.items():
        if place := first.places.get(rank):
            if place[0] < end and start < place[1]:
                return True
            together += sentences[rank].hypothesis.prob
    return first.slot == second.slot and 2 * together <= max(first.in_list, second.in_list)


def _grouped(heard: list[Heard], sentences: Sequence[Sentence]) -> list[Heard]:
    leaders: list[Heard] = []
    for entry in heard:
        rival = next((each for each in leaders if _are_rivals(each, entry, sentences)), None)
        entry.group = rival.group if rival else len(leaders)
        entry.strongest = not leaders
        if not rival:
            leaders.append(entry)
    return heard
