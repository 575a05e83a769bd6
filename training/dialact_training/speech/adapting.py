"""Fits a copy of the shipped models of speech to one bot, whose own labels outrank them."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from dialact.acts import NULL
from dialact.input.tokens import words_of
from dialact.speech import Speech
from dialact.speech.clauses import Clause, Function, prompt_mark
from dialact.speech.cues import FIRST, Cues, cue_names
from dialact.speech.fluency import Fluency
from dialact.speech.shipped import LANGUAGES, load_speech, read_fluency, read_table
from dialact_training.data.dataset import Dataset, Example

# With this share of turns that are only a filler and still have an act, fillers are evidence.
_TELLING_FILLERS = 0.01
_SEVERAL = 4
_CORPUS, _CORPUS_PER_ACT = 2_000, 50  # the fewest different sentences of a corpus
_LEARNED_CUE = 0.002  # the share of a corpus's turns that must have a cue for its model to know it
_MOST_TAGGED = 20_000  # sentences; in a larger corpus, all that matters is said several times
_PLAIN = (Function.REQUEST, Function.ANSWER, Function.DETAIL)
_SAMPLE, _PER_ACT = 400, 20  # examples
_LEAST_BACKGROUND_SHARE = 0.5
_MANY_STORIES = 0.05  # the share of examples at which all words count alike towards the act


def wants_speech(data: Dataset, language: str) -> bool:
    """Not in a language with no models, nor in talk between people, whose fillers are evidence."""
    if language not in LANGUAGES:
        return False
    fillers = read_fluency(language).fillers
    turns = [example.turn for example in data.train if example.act != NULL]
    telling = sum(bool(turn.words) and fillers.issuperset(turn.words) for turn in turns)
    between_people = 2 * sum(t.context.previous_words is not None for t in turns) > len(turns)
    return not between_people and telling <= max(_TELLING_FILLERS * len(turns), 10)


def own_speech(data: Dataset, language: str) -> Speech:
    speech = load_speech(language, data.speech_folder)
    return replace(speech, fluency=_own_fluency(speech.fluency, data))


def _own_fluency(fluency: Fluency, data: Dataset) -> Fluency:
    """A filler is a word to a bot that has it in a value, or in capitals, as with "ER"."""
    phrases = [
        p for values in data.ontology.values() for v in values.items() for p in (v[0], *v[1])
    ]
    for example in data.train:
        text = example.turn.hypotheses[0].text
        if not example.written:
            spans = (text[span.start : span.end] for span in example.spans or ())
            phrases += [span for span in spans if " " not in span]
            phrases += [] if text.isupper() else filter(str.isupper, text.split())
    return replace(fluency, fillers=fluency.fillers.difference(words_of(" ".join(phrases))))


def _clauses(example: Example, speech: Speech) -> list[Clause]:
    turn = example.turn
    return speech.tagger.clauses(turn.hypotheses[0], prompt_mark(turn.context.system_act))


def _contexts(example: Example, speech: Speech, *, tag: bool) -> tuple[list[str], bool]:
    """The contexts of the cues that belong to an example's act, and whether the tagger errs on it.

    "I don't want the bagel" teaches that its words mean `remove`. "I don't want the bagel, give me
    a scone" does not teach that they mean `order`.
    """
    words = example.turn.words
    tag = speech.cues.weigh(words) >= 1 and (tag or not speech.negation.negators.isdisjoint(words))
    clauses = _clauses(example, speech) if tag else []
    wanted = [clause for clause in clauses if clause.function in _PLAIN]
    negated = [c for c in clauses if c.function is Function.NEGATED] if wanted else []
    apart = {position for clause in negated for position in range(clause.start, clause.end)}
    contexts = [context for at, _, context in speech.cues.contexts(words) if at not in apart]
    return contexts, len(wanted) + len(negated) < len(clauses)


def _taught(examples: Sequence[Example], speech: Speech) -> dict[str, frozenset[str]]:
    """A context is taught by one example that the tagger would misread, or else by several."""
    distinct = {(e.turn.words, e.act): e for e in examples if e.turn.words}
    times = Counter((example.turn.words, example.act) for example in examples)
    uses: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for key, example in distinct.items():
        contexts, misread = _contexts(example, speech, tag=len(distinct) <= _MOST_TAGGED)
        uses[example.act].update(dict.fromkeys(contexts, times[key] * (_SEVERAL if misread else 1)))
    return {act: frozenset(c for c, n in of.items() if n >= _SEVERAL) for act, of in uses.items()}


def _background_share(examples: Sequence[Example], speech: Speech) -> float:
    """Where the user's own examples tell stories, the model has learned what stories mean."""
    sample = [e for e in examples[:: 1 + len(examples) // _SAMPLE] if e.turn.words]
    functions = [{clause.function for clause in _clauses(example, speech)} for example in sample]
    stories = sum({Function.BACKGROUND, Function.REQUEST} <= found for found in functions)
    learned = min(stories / max(len(sample), 1) / _MANY_STORIES, 1.0)
    return round(_LEAST_BACKGROUND_SHARE + (1 - _LEAST_BACKGROUND_SHARE) * learned, 2)


def _past_like(examples: Sequence[Example], speech: Speech) -> dict[str, float]:
    by_act: defaultdict[str, list[float]] = defaultdict(list)
    for example in examples:
        if example.turn.words and example.act != NULL and len(by_act[example.act]) < _PER_ACT:
            probs = [c.probs[Function.HYPOTHETICAL] for c in _clauses(example, speech)]
            by_act[example.act].append(max(probs))
    return {act: round(sum(probs) / len(probs), 4) for act, probs in by_act.items()}


def _reversals(examples: Sequence[Example], speech: Speech) -> dict[str, tuple[str, ...]]:
    """A request's first word of substance is mostly its verb: "block" gives "unblock"."""
    said = {word for example in examples for word in example.turn.words}
    empty = speech.fluency.function_words | speech.negation.negators
    prefixes, found = read_table(LANGUAGES[0])["reversing_prefixes"], defaultdict(set)
    for words, act in {(e.turn.words, e.act) for e in examples if e.act != NULL}:
        verb = next((word for word in words if word not in empty), "")
        for prefix, shortest in prefixes.items():
            if len(verb) >= shortest and verb.isalpha() and prefix + verb not in said:
                found[prefix + verb].add(act)
    return {word: tuple(sorted(acts)) for word, acts in found.items()}


def _rare_cues(examples: Sequence[Example], speech: Speech) -> Cues:
    """The negators, and the other strong cues that the bot's model has had no chance to learn."""
    uses = Counter(name for example in examples for name in set(cue_names(example.turn.words)))
    negators = speech.negation.negators
    return Cues(
        {
            name: weight
            for name, weight in speech.cues.weights.items()
            if weight >= 1
            and (uses[name] < _LEARNED_CUE * len(examples) or name.lstrip(FIRST) in negators)
        }
    )


def adapted(speech: Speech, examples: Sequence[Example]) -> Speech:
    """`examples` are fluent already. Those that a language model wrote outrank nothing."""
    own = [example for example in examples if not example.written]
    real = [example for example in own if not example.made_up]
    if len({e.turn.words for e in real}) >= max(
        _CORPUS, _CORPUS_PER_ACT * len({e.act for e in real})
    ):
        speech = replace(speech, cues=_rare_cues(real, speech), from_corpus=True)
    return replace(
        speech,
        taught=_taught(own, speech),
        reversals=_reversals(own, speech),
        past_like=_past_like(own, speech),
        background_share=_background_share(own, speech),
    )
