"""Fits the prior of certainty on small bots, and writes it to `dialact_models/certainty.json`.

`python -m benchmarks.acceptance [--keep FOLDER] [--dry-run]` trains the bots, serves their turns
and prints each bot's figures under a prior that was fitted without it. The bots are the phone lines
of `models/bots`, and small bots cut from the train and validation splits of CLINC150 and BANKING77.
None of them is a bot that `benchmarks.bots` scores.
"""

import argparse
import json
import string
from collections import defaultdict
from copy import copy
from functools import cache, partial
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from benchmarks.intents import read_csv
from benchmarks.tasks import data
from dialact import Classifier
from dialact.acceptance import CertaintyModel
from dialact.artifact import pack, unpack
from dialact.input.intake import turn_of
from dialact.input.request import Request, convert
from dialact_training.acceptance.prior import (
    JudgedBot,
    JudgedTurn,
    fit_prior,
    prior_name,
    save_priors,
)
from dialact_training.acceptance.thresholds import usual_threshold
from dialact_training.assembly import read_data
from dialact_training.data.dataset import Dataset, Example
from dialact_training.data.phone_lines import CallerTurn, read_caller_turns
from dialact_training.evaluation.metrics import calibration_error
from dialact_training.evaluation.report import table
from dialact_training.recipe import Recipe, read_recipe
from dialact_training.speech.build import build_speech
from dialact_training.teaching.teacher import DEFAULT_TEACHER, load_teacher
from dialact_training.teaching.teacher.building import fine_tune
from dialact_training.teaching.teacher.shipped import WordTables
from dialact_training.train import train

MODELS = Path(__file__).parents[1] / "models"
LINES = sorted(recipe.parent for recipe in MODELS.glob("bots/*/recipe.toml"))
HEADER = ("Bot", "Turns", "Correct", "Correct and accepted", "Wrong and accepted", "Calibration")
# CLINC150's banking domain is the `bank` of `benchmarks.bots`, which must stay unseen.
BANKING = """transfer transactions balance freeze_account pay_bill bill_balance bill_due
interest_rate routing min_payment order_checks pin_change report_fraud account_blocked
spending_history"""
TURNS, GIBBERISH = 300, 4  # in scope, and of invented words, for each bot


class Cut(NamedTuple):
    """A bot of the intents nearest to `seed`. Half as many again are left out, as near-topic."""

    corpus: str
    seed: str
    acts: int
    examples: int  # for each act


CUTS = (
    Cut("clinc150", "credit_limit", 10, 10),
    Cut("clinc150", "oil_change_how", 8, 10),
    Cut("clinc150", "recipe", 10, 5),
    Cut("clinc150", "pto_request", 8, 20),
    Cut("clinc150", "book_flight", 12, 10),
    Cut("clinc150", "todo_list", 6, 30),
    Cut("clinc150", "what_is_your_name", 14, 5),
    Cut("clinc150", "alarm", 3, 10),
    Cut("clinc150", "weather", 45, 10),
    Cut("banking77", "card_arrival", 10, 10),
    Cut("banking77", "exchange_rate", 16, 5),
    Cut("banking77", "top_up_failed", 20, 15),
)


@cache
def teacher():
    return load_teacher(DEFAULT_TEACHER)


@cache
def corpus(name):
    """By intent, the sentences to train on and those to ask. Test splits are never read."""
    taught, asked = defaultdict(list), defaultdict(list)
    if name == "clinc150":
        for part, rows in (taught, clinc()["train"]), (asked, clinc()["val"]):
            for text, act in rows:
                if act not in BANKING.split():
                    part[act].append(text)
    else:
        rows = read_csv("banking77/train.csv")
        for text, act in Random(0).sample(rows, len(rows)):
            (asked if len(asked[act]) < 20 else taught)[act].append(text)
    return taught, asked


@cache
def clinc():
    return json.loads(data("clinc150/data_full.json").read_bytes())


@cache
def intent_vectors(name):
    taught = corpus(name)[0]
    vectors = np.array([teacher().encode(texts[::20][:5]).mean(0) for texts in taught.values()])
    vectors -= vectors.mean(axis=0)
    return list(taught), vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def nearest_intents(name, seed, count):
    acts, vectors = intent_vectors(name)
    chosen = [acts.index(seed)]
    while len(chosen) < count:
        nearness = vectors @ vectors[chosen].mean(axis=0)
        nearness[chosen] = -np.inf
        chosen.append(int(nearness.argmax()))
    return [acts[place] for place in chosen]


def caller_turn(text, act=None):
    return CallerTurn("", text, {}, act, (), None, ())


def cut_bot(cut):
    """Its examples, and turns of which a third are out of scope, most of them near its topic."""
    (taught, asked), chance = corpus(cut.corpus), Random(cut.seed)
    acts = nearest_intents(cut.corpus, cut.seed, cut.acts * 3 // 2)
    chance.shuffle(acts)
    own, near = acts[: cut.acts], acts[cut.acts :]
    pairs = [(text, act) for act in own for text in chance.sample(taught[act], cut.examples)]
    examples = [Example(turn_of(Request(text)), act, None, text) for text, act in pairs]

    def some(turns, count):
        return chance.sample(turns, min(count, len(turns)))

    turns = some([caller_turn(text, act) for act in own for text in asked[act]], TURNS)
    outside = some([text for act in near for text in asked[act]], len(turns) // 3)
    outside += some([text for text, _ in clinc()["oos_train"]], len(turns) // 6)
    return Dataset(examples), [*turns, *map(caller_turn, outside)]


def gibberish(name):
    chance = Random(name)

    def word():
        return "".join(chance.choices(string.ascii_lowercase, k=chance.randint(4, 8)))

    return [caller_turn(" ".join(word() for _ in range(size + 1))) for size in range(GIBBERISH)]


def line_turns(line):
    """Its out-of-scope turns come again beside a story, or any story would pass for in scope."""
    turns, chance = list(read_caller_turns(line / "turns.txt")), Random(line.name)
    stories = [clause.text for turn in turns for clause in turn.clauses if clause.tag == "story"]
    outside = [turn.text for turn in turns if turn.kind == "neartopic"]
    told = (chance.sample([text, chance.choice(stories)], 2) for text in outside)
    return [*turns, *(caller_turn(" ".join(parts)) for parts in told)]


def speech_without(half, keep):
    """Models of speech that never saw this half of the lines, as the shipped ones have."""
    folder = keep / f"speech-{half}"
    if not folder.exists():
        draft = folder.with_suffix(".draft")
        build_speech(MODELS / "turns", LINES[1 - half :: 2], data(""), teacher(), draft)
        draft.rename(folder)
    return folder


@cache
def teacher_without(half):
    """The same for the teacher's word table, which is fine-tuned on the lines."""
    unseeing, general = copy(teacher()), teacher().tables.general
    unseeing.tables = WordTables(general, fine_tune(general, LINES[1 - half :: 2]))
    return unseeing


def train_line(line, keep, *, taught):
    recipe, half = read_recipe(line / "recipe.toml"), LINES.index(line) % 2
    own = replace(read_data(recipe), speech_folder=speech_without(half, keep))
    if taught:
        return train(recipe, replace(own, teacher=teacher_without(half)))
    return train(replace(recipe, teacher="none"), own)


def train_cut(name, examples, *, taught, learner=None):
    if taught:
        return train(Recipe(name=name), replace(examples, teacher=teacher()))
    return train(Recipe(name=name, teacher="none"), examples, learner=learner)


def bots(keep):
    """(name, a function that trains it, its turns). One that is `alone` has no teacher."""
    for place, line in enumerate(LINES):
        turns = line_turns(line)
        yield line.name, partial(train_line, line, keep, taught=True), turns
        if place % 3 == 0:
            yield f"{line.name}-alone", partial(train_line, line, keep, taught=False), turns
    for place, cut in enumerate(CUTS):
        examples, turns = cut_bot(cut)
        trainer, learner = partial(train_cut, cut.seed, examples), "svm" if place % 3 == 2 else None
        yield cut.seed, partial(trainer, taught=True), turns
        yield f"{cut.seed}-alone", partial(trainer, taught=False, learner=learner), turns


class Served(NamedTuple):
    name: str
    prior: str  # "teacher" or "plain"
    judged: JudgedBot  # the turns on which certainty decides
    turns: int
    in_scope: int
    right: int


def serve(name, model, turns):
    # Without its stored sentences, every turn is judged by the weights.
    artifact = replace(unpack(model)[0], sentences=None)
    classifier, judged, right = Classifier(artifact, name), [], 0
    for each in turns:
        turn = turn_of(convert({"text": each.text, "context": each.context}, Request))
        is_right = each.is_right(classifier.classify_turn(turn))
        right += is_right
        if features := classifier.certainty_features(turn):
            judged.append(JudgedTurn(features, each.act is not None, is_right))
    details, in_scope = artifact.provenance["acceptance"], sum(bool(each.act) for each in turns)
    bot = JudgedBot(details["profile"], judged)
    return Served(name, details["prior"], bot, len(turns), in_scope, right)


def served_bots(keep):
    for name, trainer, turns in bots(keep):
        path = keep / f"{name}.dialact"
        if not path.exists():
            print(f"Training {name}", flush=True)
            path.write_bytes(pack(trainer().artifact))
        yield serve(name, path.read_bytes(), [*turns, *gibberish(name)])


def figures(bot, prior):
    model = CertaintyModel(tuple(prior.terms_for(bot.judged.profile)))
    certainty = np.array([np.prod(model.probabilities(t.features)) for t in bot.judged.turns])
    right = np.array([turn.right for turn in bot.judged.turns])
    accepted = certainty >= usual_threshold(reads_values=bot.judged.reads_values)
    return (
        bot.right / bot.in_scope,
        (right & accepted).sum() / bot.in_scope,
        (~right & accepted).sum() / bot.turns,
        calibration_error(certainty, right),
    )


def report(group):
    """Each bot's figures, under a prior that was fitted on the others."""
    found = []
    for bot in group:
        others = [each.judged for each in group if each is not bot]
        found.append(figures(bot, fit_prior(others, reads_values=bot.judged.reads_values)))
    named = [(bot.name, bot.turns, *shares) for bot, shares in zip(group, found, strict=True)]
    named.append(("Mean", "", *np.mean(found, axis=0)))
    return table(
        HEADER, [(*row[:2], *(f"{100 * share:.1f}" for share in row[2:])) for row in named]
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--keep", type=Path, help="a folder in which models are kept and reused")
    parser.add_argument("--dry-run", action="store_true", help="leave the shipped prior as it is")
    options, groups = parser.parse_args(), defaultdict(list)
    with TemporaryDirectory() as scratch:
        keep = options.keep or Path(scratch)
        keep.mkdir(parents=True, exist_ok=True)
        for bot in served_bots(keep):
            groups[bot.prior].append(bot)
    for kind, group in groups.items():
        print(f"\nThe prior {kind!r}, leaving out one bot at a time:\n\n{report(group)}")
    if not options.dry_run:
        priors = {
            prior_name(kind, reads_values=sort): fit_prior(
                [b.judged for b in group], reads_values=sort
            )
            for kind, group in groups.items()
            for sort in (False, True)
        }
        save_priors(priors)


if __name__ == "__main__":
    main()
