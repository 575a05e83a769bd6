"""Makes training turns from templates. docs/templates.md gives their form.

template --wordings--> words and placeholders --values--> sentence --meaning--> Example
"""

import math
import random
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import replace

from dialact.acts import NULL, read_system_act
from dialact.errors import DataError, TurnError
from dialact.input.tokens import words_of
from dialact.input.turn import Context, Hypothesis, Turn
from dialact_training.data.dataset import FOLDS, Dataset, Example
from dialact_training.teaching.templates.meaning import PLACEHOLDER, Meaning, Said
from dialact_training.teaching.templates.values import Value, Values
from dialact_training.teaching.templates.wordings import Dealer, Wording, Wordings, parse

MAX_TURNS = 200_000
_TURNS_PER_COPY = 2_000
_LEAST_COPIES = 5
_COPIES_ALONE = 15  # when templates are the only data
_PLACEHOLDER_VARIETY = 9  # as if a placeholder were that many wordings
_MOST_VARIETY = 64
_SPACES = re.compile(r"\s+")


class Template(Struct, frozen=True, forbid_unknown_fields=True):
    """What a template's sentences mean, and when they are said."""

    semantics: str  # or an act's name, which gives an item for each placeholder
    # Any one of these. "" is no prompt; None is the prompts of the data.
    system_act: str | Annotated[tuple[str, ...], Meta(min_length=1)] | None = None
    count: Annotated[int, Meta(ge=1, le=MAX_TURNS)] | None = None


Templates = Mapping[str, str | Template]


@contextmanager
def _blaming(text: str) -> Iterator[None]:
    try:
        yield
    except (DataError, TurnError) as error:
        shown = text if len(text) < 100 else f"{text[:80]}..."
        raise DataError(f"template {shown!r}: {error}") from None


class Source:
    """One template, checked and ready to give sentences."""

    def __init__(self, text: str, given: str | Template, wordings: Wordings, values: Values):
        template = Template(given) if isinstance(given, str) else given
        self.text, self.count = text, template.count
        self._wordings, self._values = wordings, values
        prompts = template.system_act
        self.prompts = (prompts,) if isinstance(prompts, str) else prompts or ()
        with _blaming(text):
            self._expression = parse(text)
            extent = wordings.measure(self._expression)
            names = sorted({placeholder.name for placeholder in extent.placeholders})
            self.meaning = Meaning(template.semantics, {n: values.slot_of(n) for n in names})
            for prompt in self.prompts:
                read_system_act(prompt)
        prompted = {m[1] for prompt in self.prompts for m in PLACEHOLDER.finditer(prompt)}
        self.draws_on = sorted({p.source for p in extent.placeholders} | (prompted - set(names)))
        self.has_values = bool(names)
        self.variety = extent.wordings * (_PLACEHOLDER_VARIETY if names else 1)

    def wording(self) -> Wording:
        return self._wordings.draw(self._expression)

    def sentence(self, wording: Wording) -> tuple[str, list[Said]]:
        text, said = "", []
        chosen: dict[str, Value] = {}
        for piece in wording:
            if isinstance(piece, str):
                text = _SPACES.sub(" ", text + piece).lstrip()
                continue
            if piece.name not in chosen:
                chosen[piece.name] = self._values.draw(piece.source, chosen.values())
            value = chosen[piece.name]
            start, text = len(text), text + " ".join(value.said.split())
            said.append(Said(piece.name, value, start, len(text)))
        return text.rstrip(), said

    def prompt(self, said: list[Said], dealer: Dealer) -> str:
        """A placeholder has the sentence's value if there is one, and otherwise another."""
        chosen = {each.name: each.value for each in said}

        def fill(placeholder: re.Match[str]) -> str:
            name = placeholder[1]
            if name not in chosen:
                source = name if self._values.has(name) else self.draws_on[0]
                chosen[name] = self._values.draw(source, chosen.values())
            return '"' + re.sub(r'(["\\])', r"\\\1", chosen[name].meant) + '"'

        return PLACEHOLDER.sub(fill, dealer.deal(self, self.prompts))


def read_templates(
    templates: Templates, rules: Mapping[str, str], values: Values, dealer: Dealer
) -> list[Source]:
    wordings = Wordings(rules, dealer)
    return [Source(text, given, wordings, values) for text, given in templates.items()]


def typed_turn(text: str, context: Context) -> Turn:
    return Turn((Hypothesis(words_of(text), 1.0, text),), None, context)


def _counts(sources: list[Source], turns: int) -> list[int]:
    """More varied templates give more turns, and so do all of them beside more data."""
    asked = sum(source.count or 0 for source in sources)
    if asked + len(sources) > MAX_TURNS:
        raise DataError(f"the templates ask for more than {MAX_TURNS:,} turns; lower their `count`")
    copies = _LEAST_COPIES + turns // _TURNS_PER_COPY if turns else _COPIES_ALONE
    wanted = [
        0.0 if source.count else copies * math.sqrt(min(source.variety, _MOST_VARIETY))
        for source in sources
    ]
    share = min(1.0, (MAX_TURNS - asked - len(sources)) / max(sum(wanted), 1.0))
    return [s.count or math.ceil(share * each) for s, each in zip(sources, wanted, strict=True)]


def expand_templates(
    templates: Templates, data: Dataset, expansion_rules: Mapping[str, str] | None = None
) -> list[Example]:
    """A template that gives no system act takes its contexts from the data's turns."""
    dealer = Dealer(random.Random(0))
    values = Values(data, dealer)
    sources = read_templates(templates, expansion_rules or {}, values, dealer)
    for source in sources:
        with _blaming(source.text):
            for name in source.draws_on:
                values.check(name)
    own = [example for example in data.train if not example.made_up]
    itemised = any(example.items is not None for example in data.train) or any(
        source.has_values or not source.meaning.is_bare for source in sources
    )
    templates_of = Counter(source.meaning.act for source in sources)
    examples = []
    for source, count in zip(sources, _counts(sources, len(own)), strict=True):
        # Alone, templates are held out whole, where that leaves their act others to learn from.
        whole = not own and templates_of[source.meaning.act] >= FOLDS
        for _ in range(count):
            wording = source.wording()
            with _blaming(source.text):
                text, said = source.sentence(wording)
            if not words_of(text):
                continue
            context = dealer.chance.choice(own).turn.context if own else Context()
            if source.prompts:
                context = replace(context, system_act=read_system_act(source.prompt(said, dealer)))
            items, spans = source.meaning.of(said) if itemised else (None, None)
            group = source.text if whole else _outline(wording)
            turn = typed_turn(text, context)
            examples.append(Example(turn, source.meaning.act, items, group, spans, made_up=True))
    return examples


def _outline(wording: Wording) -> str:
    return " ".join(words_of("".join(p if isinstance(p, str) else p.name for p in wording)))


def template_examples(
    templates: Templates,
    data: Dataset,
    expansion_rules: Mapping[str, str] | None = None,
    most: int = 8,
) -> tuple[dict[str, Any], ...]:
    """Requests for any caller to see, with each act in turn, and no value from the data's turns."""
    dealer = Dealer(random.Random(0))
    values = Values(data, dealer, public=True)
    seen: Counter[str] = Counter()
    ranked = []
    for source in read_templates(templates, expansion_rules or {}, values, dealer):
        if source.meaning.act != NULL and all(map(values.has, source.draws_on)):
            ranked.append((seen[source.meaning.act], source))
            seen[source.meaning.act] += 1
    requests: list[dict[str, Any]] = []
    for _, source in sorted(ranked, key=lambda pair: pair[0])[:most]:
        text, said = source.sentence(source.wording())
        prompt = source.prompts and source.prompt(said, dealer)
        if words_of(text):
            requests.append(
                {"text": text} | ({"context": {"system_act": prompt}} if prompt else {})
            )
    return tuple(requests)
