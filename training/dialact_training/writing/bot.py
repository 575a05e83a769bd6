"""What is known of a bot: its acts, prompts and slots, as a language model may be told them."""

import logging
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec.structs import replace

from dialact.acts import NULL, Item, value_act
from dialact.input.tokens import Words, words_of
from dialact.slots.kinds import SlotKind, TypeOptions
from dialact_training.assembly import read_data
from dialact_training.data.dataset import Dataset, Example, Ontology
from dialact_training.data.privacy import for_outside_model
from dialact_training.data.privacy.numbers import secrets_in
from dialact_training.data.privacy.stand_ins import Rewriter, StandIns
from dialact_training.data.readers.labels import fold
from dialact_training.learners.mentions.kinds import entity_of, infer_kinds
from dialact_training.learners.mentions.placing import has_value, place_values, unplaced
from dialact_training.recipe import Recipe
from dialact_training.teaching.templates import expand_templates
from dialact_training.teaching.typed_values import guess_language

_MOST_PROMPTS = 60
_OPEN_PROMPTS = ("welcomemsg", "reqmore")  # after these, a caller may ask for anything
_LEAST_UNPROMPTED = 5  # examples, for an act of answers to count as an intent too

_log = logging.getLogger("dialact_training")


class Slot(NamedTuple):
    kind: SlotKind
    options: TypeOptions
    values: dict[Words, str]  # what each known phrase stands for; not to be sent
    names: list[str]  # one for each listed value that has a name with nothing private in it


class Label(NamedTuple):
    """What a row says of its sentence."""

    act: str
    system_act: str = ""


class Bot(NamedTuple):
    """Everything here but `Slot.values` has been through the privacy filter."""

    about: str
    language: str
    region: str | None
    slots: dict[str, Slot]
    examples: Sequence[Example]  # the user's own, with their values placed
    held_out: Sequence[Example]  # the dev split, which is neither sent nor written again
    intents: dict[Label, list[Example]]  # what callers say of their own accord
    answers: dict[Label, list[Example]]  # what they say to a particular prompt


def read_bot(recipe: Recipe) -> Bot:
    data = read_data(recipe)
    data = replace(data, train=[each for each in data.train if not each.written], unlabelled=())
    made = expand_templates(recipe.templates, data, recipe.expansion_rules)
    data = replace(data, train=[*data.train, *made])
    language = data.language or guess_language(each.turn.words for each in data.train)
    placed = place_values(data, language)[: len(data.train)]
    slots = _slots(data, placed, language)
    data = for_outside_model(replace(data, train=placed))
    examples = [example for example in data.train if example.turn.words]
    intents, answers = _by_label(examples)
    about = Rewriter(StandIns(set())).rewrite(recipe.about or "")
    answers = _with_unasked_slots(answers, slots)
    return Bot(about, language, data.region, slots, examples, data.dev, intents, answers)


def _slots(data: Dataset, examples: Sequence[Example], language: str) -> dict[str, Slot]:
    phrases = defaultdict(list)
    for slot, phrase, value in _phrases(data.ontology, examples):
        phrases[entity_of(slot)].append((phrase, value))
    slots = {}
    for slot, kind in (data.kinds | infer_kinds(data, examples, language)).items():
        values: dict[Words, str] = {}
        names: dict[str, str] = {}
        for phrase, given in dict.fromkeys(phrases[entity_of(slot)]):
            value = values.setdefault(words_of(phrase), values.get(words_of(given), given))
            if kind == "list" and not secrets_in(phrase):
                names.setdefault(value, phrase)
        slots[slot] = Slot(kind, data.options.get(slot, TypeOptions()), values, [*names.values()])
    return slots


def _phrases(ontology: Ontology, examples: Sequence[Example]) -> Iterator[tuple[str, str, str]]:
    """Each slot, phrase and value. The ontology comes first, as it decides what a phrase means."""
    for slot, listed in ontology.items():
        for value, synonyms in listed.items():
            yield from ((slot, phrase, value) for phrase in (value, *synonyms))
    for example in examples:
        for span in example.spans or ():
            words = fold(example.turn.hypotheses[0].said()[span.start : span.end])
            value = span.value or words
            yield from ((span.slot, phrase, value) for phrase in (value, words))


def _fits_a_row(example: Example) -> bool:
    """Whether an act and marked values say all of the label, unlike `request(phone)`."""
    return not unplaced(example) and all(
        item.act == value_act(example.act) if has_value(item) else item == Item(example.act)
        for item in example.items or ()
    )


def _prompt(example: Example) -> str:
    return "|".join(map(str, example.turn.context.system_act))


def _topic(example: Example) -> tuple[Item, ...]:
    """What the bot had asked about, whatever the values were; nothing after an open prompt."""
    asked = example.turn.context.system_act
    return tuple(dict.fromkeys(Item(i.act, i.slot) for i in asked if i.act not in _OPEN_PROMPTS))


def _commonest_prompt(examples: Sequence[Example]) -> str:
    return Counter(map(_prompt, examples)).most_common(1)[0][0]


def _by_label(
    examples: Sequence[Example],
) -> tuple[dict[Label, list[Example]], dict[Label, list[Example]]]:
    """The intents, and the answers: those acts that mostly follow a particular prompt."""
    by_act = defaultdict(list)
    for example in examples:
        if example.act != NULL:
            by_act[example.act].append(example)
    intents, by_topic = {}, defaultdict(list)
    for act, labelled in by_act.items():
        fitting = list(filter(_fits_a_row, labelled))
        unprompted = [example for example in fitting if not _topic(example)]
        if 2 * len(fitting) <= len(labelled):
            _log.warning("skipping the act %r: its labels say more than marked values can", act)
            continue
        is_answer = 2 * len(unprompted) < len(fitting)
        if not is_answer or len(unprompted) >= _LEAST_UNPROMPTED:
            intents[Label(act, _commonest_prompt(unprompted))] = unprompted
        if is_answer:
            for example in filter(_topic, fitting):
                by_topic[act, _topic(example)].append(example)
    groups = sorted(by_topic.values(), key=len, reverse=True)[:_MOST_PROMPTS]
    return intents, {Label(each[0].act, _commonest_prompt(each)): each for each in groups}


def _with_unasked_slots(
    answers: dict[Label, list[Example]], slots: dict[str, Slot]
) -> dict[Label, list[Example]]:
    """A bot that asks for some of its slots will ask for the others, and get the same act."""
    # Prompts are read in lower case.
    requests = {str(Item("request", slot.lower())) for slot in slots}
    acts = Counter(
        label.act
        for label, examples in answers.items()
        for example in examples
        if label.system_act in requests and example.spans
    )
    unasked = sorted(requests - {label.system_act for label in answers})
    return answers | {
        Label(act, prompt): [] for act, _ in acts.most_common(1) for prompt in unasked
    }
