"""What the language model is asked: one task for each intent, and a few for answers and `null`.

Every task has parts, and each line of the reply starts with its part's tag. The tags spread the
sentences over the ways in which people speak, and tell sentences from the model's own remarks.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from msgspec.structs import replace

from dialact.acts import NULL
from dialact.slots.kinds import PatternKind
from dialact_training.data.dataset import Example
from dialact_training.data.readers.markup import write_markup
from dialact_training.writing.bot import Bot, Label, Slot

T = TypeVar("T")

NEGATED = "negated"  # the tag of turns that name an intent only to turn it down

_OWN_EXAMPLES = 30  # of the intent that a task is about
_OVERVIEW_EXAMPLES, _MOST_OF_EACH = 160, 10  # of all acts together, and of any one
_ANSWER_EXAMPLES = 4
_LISTED_VALUES = 40
_PROMPTS_IN_A_TASK = 12

# A kind of sentence is its tag, how many to ask for as a share of `count`, and its description.
Kind = tuple[str, float, str]

_REQUESTS: tuple[Kind, ...] = (
    (
        "direct",
        0.2,
        "The caller asks outright, with other verbs and nouns than the examples have. Cover each "
        "thing that the intent includes. Make a few only one to three words long.",
    ),
    (
        "indirect",
        0.32,
        "The caller describes a problem, a situation or a wish, or asks a question, and leaves "
        "the request implied. Avoid the intent's obvious key words, and use a different "
        "situation each time. A human agent must still be sure that this intent is meant.",
    ),
    (
        "casual",
        0.18,
        "Slang, idioms and regional speech, clipped or impatient phrasing, and a line or two "
        "in the broken grammar of someone who is still learning the language.",
    ),
    (
        "detailed",
        0.18,
        "The request with one to three particulars, in a different sentence pattern each time.",
    ),
    (
        "story",
        0.12,
        "20 to 35 words: some background, which may touch on another intent's topic, and the "
        "request itself, first or last.",
    ),
)
_ABOUT_VALUES = {
    "detailed": " The particulars are marked values. Use every slot that suits this intent.",
    "story": " Give the background dates, numbers or names of its own, and leave those unmarked.",
}
_NEAR_MISSES: tuple[Kind, ...] = (
    (
        "lookalike",
        0.16,
        "NOT this intent, and no other intent either. The caller uses this intent's typical "
        "words, but clearly wants something that the bot does not handle.",
    ),
    (
        NEGATED,
        0.06,
        "NOT this intent, and no other intent either. The caller mentions it only to say that "
        "it is not wanted, not the case, or already dealt with, and asks for nothing. Write "
        "none if the intent is no request, as with a yes, a no or a greeting.",
    ),
)
_OUT_OF_SCOPE: tuple[Kind, ...] = (
    (
        "related",
        1.6,
        "Requests and questions that real callers bring to this very organisation, but that none "
        "of the intents covers. Take a different subject for each line, and word them as "
        "variously as real requests: direct, indirect, casual, short and long.",
    ),
    (
        "remark",
        0.2,
        "Remarks on the bot's subject that ask for nothing: opinions, idle musings, what "
        "happened to someone else.",
    ),
    (
        "unrelated",
        0.4,
        "Wrong numbers, requests meant for some other kind of business, and words said to "
        "someone else in the room.",
    ),
)
_ANSWER_SHARE = 0.2

_TYPES = {
    "text": "any words; make up new and varied ones",
    "number": "a number",
    "ordinal": "an ordinal number",
    "money": "an amount of money",
    "date": "one particular day, named or relative to today",
    "time": "a time on the clock",
    "duration": "a definite length of time",
    "digits": "a string of digits; make up new ones",
}

_ROLE = """\
You write training sentences for the language understanding of a voice bot. Each is one turn of \
a caller, as a speech recogniser would transcribe it. The bot knows only the words that it is \
trained on, so breadth matters most: every line should bring words, or a way of putting things, \
that neither the examples nor your other lines have. Imagine many different callers, of all ages \
and moods. Write no hesitations or self-corrections, and never two requests in one line."""

_MARKING = """\
Mark each value that the caller gives for the request as [words](slot). Put only the value in \
the brackets, without a preposition. Write some numbers in figures and some in words. Use no \
other slots than these, and mark nothing in a line that belongs to no intent."""

_FORMAT = """\
Reply with the lines alone, one sentence to a line. Start every line with its tag and a colon, \
as in "{tag}: ...". Use no numbering, headings, quotation marks or comments."""


class Part(NamedTuple):
    label: Label
    wanted: int  # lines
    description: str


class Task(NamedTuple):
    name: str  # for the user
    introduction: str
    parts: dict[str, Part]  # by tag

    def text(self) -> str:
        parts = [
            f"{tag} ({_counted(part.wanted)}): {part.description}"
            for tag, part in self.parts.items()
        ]
        ending = _FORMAT.format(tag=next(iter(self.parts)))
        return "\n\n".join([self.introduction, "Write these, by tag:", *parts, ending])


def overview(bot: Bot) -> str:
    """The system message. All tasks share it, so a server can cache it."""
    by_act = defaultdict(list)
    for example in bot.examples:
        by_act[example.act].append(example)
    most = min(max(_OVERVIEW_EXAMPLES // len(by_act), 1), _MOST_OF_EACH)
    out_of_scope = by_act.pop(NULL, [])
    language = "-".join(filter(None, (bot.language, bot.region)))
    sections = [
        _ROLE,
        f"The bot: {bot.about}" if bot.about else "",
        "Write in the language of the examples" + ("." if language == "und" else f" ({language})."),
        "The bot's intents, each with some examples:",
        *(f"{act}\n{_listed(examples, most)}" for act, examples in by_act.items()),
        f"Turns that belong to no intent:\n{_listed(out_of_scope, 10)}" if out_of_scope else "",
    ]
    if bot.slots:
        slots = (f"- {name}: {_slot_description(name, slot)}" for name, slot in bot.slots.items())
        sections += ["The bot's slots:\n" + "\n".join(slots), _MARKING]
    return "\n\n".join(filter(None, sections))


def tasks_for(bot: Bot, count: int) -> list[Task]:
    """`count` is the number of sentences for each intent. All other numbers follow from it."""
    intents = [_intent_task(bot, label, count) for label in bot.intents]
    introduction = (
        "Write turns that belong to NONE of the bot's intents, so that it learns what to turn "
        "down. Leave out any that a human agent could fairly file under one of the intents. "
        "Write no bare yes, no, greeting, thanks or goodbye, and no request to repeat or wait."
    )
    out_of_scope = Task(NULL, introduction, _parts(_OUT_OF_SCOPE, Label(NULL), count))
    return [*intents, out_of_scope, *_answer_tasks(bot, count)]


def _parts(kinds: Sequence[Kind], label: Label, count: int) -> dict[str, Part]:
    """Rounding the running total makes the parts add up, however small `count` is."""
    parts, total = {}, 0.0
    for tag, share, description in kinds:
        before, total = total, total + share * count
        if wanted := round(total) - round(before):
            parts[tag] = Part(label, wanted, description)
    return parts


def _intent_task(bot: Bot, label: Label, count: int) -> Task:
    examples = bot.intents[label]
    additions = _ABOUT_VALUES if bot.slots else {}
    requests = [(tag, share, text + additions.get(tag, "")) for tag, share, text in _REQUESTS]
    introduction = (
        f"Write new turns for the intent {label.act}. These examples show what it covers:\n"
        f"{_listed(examples, _OWN_EXAMPLES)}\n\n"
        "No line may fit another of the bot's intents as well as this one."
    )
    near_misses = _parts(_NEAR_MISSES, label._replace(act=NULL), count)
    return Task(label.act, introduction, _parts(requests, label, count) | near_misses)


def _answer_tasks(bot: Bot, count: int) -> Iterator[Task]:
    introduction = (
        "Write what callers answer when the bot has just spoken. The bot's turn is given as a "
        "dialogue act: request(x) asks for the slot x. Make a few answers as short as can be, and "
        "put the others in different everyday phrases, some with a short reason. Vary the values "
        "and the way that they are said. An answer makes no new request."
    )
    labels = list(bot.answers)
    for start in range(0, len(labels), _PROMPTS_IN_A_TASK):
        parts = {}
        for number, label in enumerate(labels[start : start + _PROMPTS_IN_A_TASK], 1):
            description = f"Answers to {label.system_act}, with the intent {label.act}."
            if examples := bot.answers[label]:
                description += f" For example:\n{_listed(examples, _ANSWER_EXAMPLES)}"
            parts[f"answer{number}"] = Part(label, math.ceil(_ANSWER_SHARE * count), description)
        yield Task("answers to prompts", introduction, parts)


def _slot_description(name: str, slot: Slot) -> str:
    if isinstance(slot.kind, PatternKind):
        return f"a code that matches the regular expression {slot.kind.pattern}"
    if slot.kind == "list":
        values = _spread(slot.names, _LISTED_VALUES)
        return (
            f"one of: {', '.join(values)}. If the caller has another name for one, add the "
            f"value, as in [other name]({name}:{next(iter(values), 'value')})"
        )
    return _TYPES[slot.kind] + (", in the past" if slot.options.tense == "past" else "")


def _listed(examples: Sequence[Example], most: int) -> str:
    distinct = list({example.turn.words: example for example in examples}.values())
    return "\n".join(f"- {_marked(example)}" for example in _spread(distinct, most))


def _marked(example: Example) -> str:
    """Values are shown by their words alone, as the model is to write most of them."""
    spans = [replace(span, value=None) for span in example.spans or ()]
    return " ".join(write_markup(example.turn.hypotheses[0].said(), spans, example.act).split())


def _spread(things: Sequence[T], most: int) -> list[T]:
    """Evenly spaced ones, since files often have similar lines together."""
    size = min(most, len(things))
    return [things[position * len(things) // size] for position in range(size)]


def _counted(lines: int) -> str:
    return "1 line" if lines == 1 else f"{lines} lines"
