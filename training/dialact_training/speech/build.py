"""From the model-written turns in `models/` to the shipped models of English speech."""

import csv
from collections.abc import Iterator, Sequence
from pathlib import Path
from random import Random

from dialact.speech.clauses import REPLIES, Function, Mark
from dialact.speech.fluency import Fluency
from dialact.speech.shipped import read_fluency, read_table, save_speech, word_set
from dialact_training.data.dataset import Dataset
from dialact_training.data.phone_lines import read_caller_turns, without_markup
from dialact_training.speech.carriers import carriers_in, write_carriers
from dialact_training.speech.corpus import Recombiner, TaggedTurn, tagged_clause, tagged_turn
from dialact_training.speech.cues import fit_cues
from dialact_training.speech.network import fit_tagger
from dialact_training.teaching.packs import Pack
from dialact_training.teaching.teacher import Teacher
from dialact_training.toml import read_toml

LANGUAGE = "en"

# What one epoch has beside the written turns, as shares of their number.
_RECOMBINED, _TYPED, _REPLIES = 0.4, 0.15, 0.2
_REPLY_OF_KIND = {function.name.lower(): function for function in REPLIES}
_REPLY_PROMPTS = (Mark.NO_PROMPT, Mark.ASKED_FOR_VALUE, Mark.ASKED_YES_OR_NO)


def _typed_examples(bot: Path, fluency: Fluency) -> Iterator[TaggedTurn]:
    """What the bot's owner typed: the clean requests that callers also make."""
    with (bot / "train.csv").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            if not row["system_act"]:
                text = without_markup(row["text"])
                yield TaggedTurn((tagged_clause(Function.REQUEST, text, fluency),))


def _replies(pack: Path, fluency: Fluency, chance: Random) -> Iterator[TaggedTurn]:
    """A template that is no kind of reply gives words that only look like one."""
    for example in read_toml(pack, Pack).examples(Dataset((), kinds={"words": "text"})):
        function = _REPLY_OF_KIND.get(example.act, Function.REQUEST)
        clause = tagged_clause(function, example.turn.hypotheses[0].text, fluency)
        yield TaggedTurn((clause,), chance.choice(_REPLY_PROMPTS))


def build_speech(sources: Path, bots: Sequence[Path], teacher: Teacher, folder: Path) -> None:
    """Write the models into `folder`. `sources` has the turns of no bot, and the replies."""
    fluency, chance = read_fluency(LANGUAGE), Random(0)
    files = [*(bot / "turns.txt" for bot in bots), *sorted(sources.glob("*.txt"))]
    tagged = (tagged_turn(turn, fluency) for file in files for turn in read_caller_turns(file))
    written = [turn for turn in tagged if turn.clauses]
    typed = [turn for bot in bots for turn in _typed_examples(bot, fluency)]
    replies = list(_replies(sources / "replies.toml", fluency, chance))
    true_replies = [turn for turn in replies if turn.clauses[0].function in REPLIES]
    recombiner = Recombiner([*written, *typed, *true_replies], chance)

    def draw() -> list[TaggedTurn]:
        return [
            *written,
            *recombiner.turns(int(_RECOMBINED * len(written))),
            *chance.choices(typed, k=int(_TYPED * len(written))),
            *chance.choices(replies, k=int(_REPLIES * len(written))),
        ]

    cues = fit_cues([*written, *typed, *replies], word_set(read_table(LANGUAGE)["negators"]))
    folder.mkdir(parents=True, exist_ok=True)
    save_speech(cues, fit_tagger(draw, teacher), folder / f"{LANGUAGE}.npz")
    write_carriers(carriers_in(files), folder / f"{LANGUAGE}-carriers.txt")
