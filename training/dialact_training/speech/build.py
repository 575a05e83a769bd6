"""From the model-written turns in `models/` to the shipped models of English speech."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from dialact.acts import NULL
from dialact.input.tokens import words_of
from dialact.slots.listed import Lexicon, ListedValue
from dialact.speech.clauses import REPLIES, Function, Mark
from dialact.speech.cues import FIRST, LAST
from dialact.speech.shipped import read_fluency, read_negation, read_table, save_speech, word_set
from dialact_training.data.dataset import Dataset, Ontology
from dialact_training.data.phone_lines import LabelledClause, read_caller_turns, read_clause
from dialact_training.speech.carriers import carriers_in, kinds_beside, write_carriers
from dialact_training.speech.corpora import human_sentences
from dialact_training.speech.corpus import Annotator, Recombiner, TaggedTurn
from dialact_training.speech.cues import fit_cues
from dialact_training.speech.network import fit_tagger
from dialact_training.teaching.packs import Pack
from dialact_training.teaching.teacher import Teacher
from dialact_training.toml import read_toml

LANGUAGE = "en"

# What one epoch has beside the written turns, as shares of their number.
_RECOMBINED, _TYPED, _HUMAN, _REPLIES = 0.5, 0.07, 0.35, 0.14
_LONGEST_HUMAN = 30  # words
_HUMAN_STEP = 12  # so that the cues are fitted on the plain turns of people too
_REPLY_OF_KIND = {function.name.lower(): function for function in REPLIES}
_REPLY_PROMPTS = (Mark.NO_PROMPT, Mark.ASKED_FOR_VALUE, Mark.ASKED_YES_OR_NO)


def _annotator(turns: Path) -> Annotator:
    lists = turns.with_name("ontology.toml")
    values = [
        ListedValue(slot, value, tuple(" ".join(words_of(each)) for each in (value, *synonyms)))
        for slot, listed in (read_toml(lists, Ontology) if lists.exists() else {}).items()
        for value, synonyms in listed.items()
    ]
    return Annotator(read_fluency(LANGUAGE), kinds_beside(turns), Lexicon(values))


def written_turns(file: Path) -> list[TaggedTurn]:
    return [turn for turn in map(_annotator(file).turn, read_caller_turns(file)) if turn.clauses]


def _typed_examples(file: Path) -> Iterator[TaggedTurn]:
    """What a bot's owner typed: the clean requests that callers also make."""
    annotator = _annotator(file)
    with file.open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines):
            if not row["system_act"]:
                labelled = read_clause(row["intent"], row["text"])
                yield TaggedTurn((annotator.clause(Function.REQUEST, labelled),))


def _replies(pack: Path, chance: Random) -> Iterator[TaggedTurn]:
    """A template that is no kind of reply gives words that only look like one."""
    annotator = _annotator(pack)
    for example in read_toml(pack, Pack).examples(Dataset((), kinds={"words": "text"})):
        labelled = LabelledClause(example.act, example.turn.hypotheses[0].text, ())
        clause = annotator.clause(_REPLY_OF_KIND.get(example.act, Function.REQUEST), labelled)
        yield TaggedTurn((clause,), chance.choice(_REPLY_PROMPTS))


def _human_turns(corpora: Path) -> Iterator[TaggedTurn]:
    annotator = _annotator(corpora / "no bot")
    auxiliaries = word_set(read_table(LANGUAGE)["past_auxiliaries"])
    for text, reply in human_sentences(corpora):
        clause = annotator.clause(reply or Function.REQUEST, LabelledClause(NULL, text, ()))
        # "Did I pay" is a request to a bot that can tell, and to no other. The bot decides.
        words = [word.text for word in clause.words]
        asks_about_past = words[1:2] == ["i"] and words[0] in auxiliaries
        if 0 < len(words) <= _LONGEST_HUMAN and not asks_about_past:
            yield TaggedTurn((clause,), cut=reply is not None)


def _sure_cues() -> list[str]:
    """To miss a negation is to do the opposite of what was said, so some words always count."""
    table = read_table(LANGUAGE)
    anywhere = read_negation(LANGUAGE).openers | word_set(table["hedges"])
    first = anywhere | word_set(table["past_auxiliaries"])
    last = word_set(table["dangling"])
    return [*anywhere, *(FIRST + word for word in first), *(word + LAST for word in last)]


def build_speech(
    sources: Path, bots: Sequence[Path], corpora: Path, teacher: Teacher, folder: Path
) -> None:
    """Write the models into `folder`. `sources` has the turns of no bot, and the replies."""
    chance = Random(0)
    files = [*(bot / "turns.txt" for bot in bots), *sorted(sources.glob("*.txt"))]
    written = [turn for file in files for turn in written_turns(file)]
    typed = [turn for bot in bots for turn in _typed_examples(bot / "train.csv")]
    replies = list(_replies(sources / "replies.toml", chance))
    human = list(_human_turns(corpora))
    frames = read_toml(sources / "frames.toml", dict[str, list[str]])
    true_replies = [turn for turn in replies if turn.clauses[0].function in REPLIES]
    recombiner = Recombiner([*written, *typed, *true_replies], frames, chance)

    def draw() -> list[TaggedTurn]:
        return [
            *written,
            *recombiner.turns(int(_RECOMBINED * len(written))),
            *chance.choices(typed, k=int(_TYPED * len(written))),
            *chance.choices(human, k=int(_HUMAN * len(written))),
            *chance.choices(replies, k=int(_REPLIES * len(written))),
        ]

    cues = fit_cues([*written, *typed, *replies, *human[::_HUMAN_STEP]], _sure_cues())
    folder.mkdir(parents=True, exist_ok=True)
    save_speech(cues, fit_tagger(draw, teacher), folder / f"{LANGUAGE}.npz")
    write_carriers(carriers_in(files), folder / f"{LANGUAGE}-carriers.txt")
