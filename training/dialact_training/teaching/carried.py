"""Made-up turns that put a bot's values into the carrier phrases of other bots' callers."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from dialact.acts import NULL, asking_for
from dialact.input.turn import Context, Turn
from dialact.slots.mentions import Slots
from dialact.slots.roles import plain_act
from dialact_training.data.dataset import Example, Span
from dialact_training.speech.carriers import LISTED, NAME, PLACEHOLDER, Carriers
from dialact_training.teaching.answers import answered_slot
from dialact_training.teaching.names import is_title
from dialact_training.teaching.values import Piece, ValueMaker, copy_with

_ANSWERS = {NAME: 220, "text": 60}  # for each slot of that kind
_OTHER_ANSWERS, _MOST_ANSWERS = 35, 900
_BARE = 0.2  # the share of answers with no carrier at all
_AS_NAME = 0.35  # the share of requests in which a name takes the place of a listed value
_REQUESTS = 900
_SMALL_BOT = 200  # examples; a larger bot gets fewer requests, since its own teach it better
# Requests teach that everyday words are no values, which is false of a song's title. A bot with
# this many labelled titles gets none.
_MANY_TITLES = 200
_PROMPTED = 0.25  # the share of requests that are made although a value was asked for


class _Carrying:
    def __init__(
        self, examples: Sequence[Example], slots: Slots, carriers: Carriers, maker: ValueMaker
    ) -> None:
        self._maker, self._carriers = maker, carriers
        self.chance = self._maker.chance
        self.kind_of = {
            slot: NAME if maker.is_name(slot) else str(kind) for slot, kind in slots.kinds.items()
        }
        self._answers: defaultdict[str, list[str]] = defaultdict(list)
        for phrase in carriers.answers:
            self._answers[PLACEHOLDER.findall(phrase)[0]].append(phrase)
        self._slots_of: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for example in examples:
            if example.act != NULL and not answered_slot(example):
                self._slots_of[example.act].update(span.slot for span in example.spans or ())
        self.intents = sorted(self._slots_of)

    def _value(self, slot: str) -> str:
        if self.kind_of[slot] != NAME or self.chance.random() < 0.1:
            return self._maker.value(slot)
        return self._maker.names.name(slot)

    def _filled(self, phrase: str, act: str, prompt: str | None, slots: list[str]) -> Example:
        pieces: list[Piece] = [*PLACEHOLDER.split(phrase)]
        pieces[1::2] = [(self._value(slot), Span(slot, 0, 0, plain_act(act))) for slot in slots]
        context = Context(asking_for(prompt) if prompt else ())
        return copy_with(Example(Turn((), None, context), act, (), phrase), pieces)

    def _slots_for(self, kinds: Sequence[str], among: Sequence[str]) -> list[str] | None:
        """None unless it is plain which slot takes each kind: "to {date}" may be either end."""
        found = [[slot for slot in among if self.kind_of[slot] == kind] for kind in kinds]
        if any(
            len(slots) != 1 and (kind != LISTED or not slots)
            for kind, slots in zip(kinds, found, strict=True)
        ):
            return None
        return [self.chance.choice(slots) for slots in found]

    def answer(self, slot: str, act: str) -> Example | None:
        kind = self.kind_of[slot]
        like = kind if kind in self._answers else LISTED if kind == "text" else "digits"
        phrase = (
            "{value}" if self.chance.random() < _BARE else self.chance.choice(self._answers[like])
        )
        others = [each for each in self.kind_of if self.kind_of[each] != kind]
        further = self._slots_for(PLACEHOLDER.findall(phrase)[1:], others)
        return None if further is None else self._filled(phrase, act, slot, [slot, *further])

    def request(self) -> Example | None:
        phrase, act = self.chance.choice(self._carriers.requests), self.chance.choice(self.intents)
        kinds = PLACEHOLDER.findall(phrase)
        if self.chance.random() < _AS_NAME:
            kinds = [NAME if kind == LISTED else kind for kind in kinds]
        slots = self._slots_for(kinds, list(self._slots_of[act]))
        return None if slots is None else self._filled(phrase, act, self.prompt(), slots)

    def prompt(self) -> str | None:
        """Any words can pass for a name, so a request for one is the prompt to learn to ignore."""
        weights = [5 if kind in (NAME, "text") else 1 for kind in self.kind_of.values()]
        (slot,) = self.chance.choices(list(self.kind_of), weights)
        return slot if self.chance.random() < _PROMPTED else None


def carried_examples(
    examples: Sequence[Example],
    slots: Slots,
    carriers: Carriers,
    maker: ValueMaker,
    answer_acts: Mapping[str, str],
    thinning: int = 1,
) -> Iterator[Example]:
    """Answers to a request for each slot, and requests in which most words are no value."""
    carrying = _Carrying(examples, slots, carriers, maker)
    counts = {slot: _ANSWERS.get(carrying.kind_of[slot], _OTHER_ANSWERS) for slot in answer_acts}
    share = min(1.0, _MOST_ANSWERS / max(sum(counts.values()), 1)) / thinning
    for slot, count in counts.items():
        answers = (carrying.answer(slot, answer_acts[slot]) for _ in range(round(share * count)))
        yield from filter(None, answers)
    titles = sum(
        slots.kinds[span.slot] == "text" and is_title(said[span.start : span.end])
        for example in examples
        for said in [example.turn.hypotheses[0].said()]
        for span in example.spans or ()
    )
    share = min(1.0, _SMALL_BOT / len(examples)) * max(1 - titles / _MANY_TITLES, 0)
    tries = int(_REQUESTS * share) if carrying.intents else 0
    yield from filter(None, (carrying.request() for _ in range(2 * tries // thinning)))
    for example in examples[:_SMALL_BOT:thinning]:
        if not example.turn.context.system_act and (asked := carrying.prompt()):
            context = replace(example.turn.context, system_act=asking_for(asked))
            yield replace(example, turn=replace(example.turn, context=context), made_up=True)
