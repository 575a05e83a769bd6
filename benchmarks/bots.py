"""Small bots on what callers say to them, by kind of turn: `python -m benchmarks.bots [NAME...]`.

`energy` and `cars` are model-written phone lines. The turns of the other three were written by
people, and have intents only. A name may end in `+written` to add the bot's `written.csv`.
"""

import argparse
import json
import os
from collections import defaultdict
from pathlib import Path
from time import perf_counter
from typing import NamedTuple

from dialact import Classifier, Result
from dialact.artifact import pack
from dialact_training.data.phone_lines import CallerTurn
from dialact_training.evaluation.report import table
from dialact_training.recipe import recipe_for
from dialact_training.train import train

BOTS = ("energy", "cars", "mattresses", "insurance", "bank")
HEADER = ("Bot", "Kind", "Turns", "Correct", "Correct and accepted", "Wrong and accepted")


class Judged(NamedTuple):
    turn: CallerTurn
    result: Result
    right: bool  # never true of a turn that the bot should not act on


def folder_of(name):
    return Path(os.environ["DIALACT_RESOURCES"], "bots", name.removesuffix("+written"))


def trained(name):
    folder = folder_of(name)
    recipe = folder / "recipe.toml"
    sources = [recipe if recipe.exists() else folder / "train.csv"]
    sources += [folder / "written.csv"] if name.endswith("+written") else []
    return pack(train(recipe_for(list(map(str, sources)), folder.name)).artifact)


def caller_turns(name):
    for line in (folder_of(name) / "dev.jsonl").read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        values = [(slot, v) for slot, wanted in row.get("values", {}).items() for v in wanted]
        heard = row.get("kind", "all"), row["text"], row.get("context", {})
        yield CallerTurn(*heard, row["act"], row.get("alt", ()), row.get("also"), tuple(values))


def judge(classifier, turns):
    results = [(turn, classifier.classify(turn.text, context=turn.context)) for turn in turns]
    return [Judged(turn, result, turn.is_right(result)) for turn, result in results]


def figures(judged):
    """The first two are shares of the turns to act on, and the last is a share of all turns."""
    in_scope = sum(each.turn.act is not None for each in judged)
    shares = (
        (sum(each.right for each in judged), in_scope),
        (sum(each.right and each.result.accepted for each in judged), in_scope),
        (sum(each.result.accepted and not each.right for each in judged), len(judged)),
    )
    return [f"{100 * count / total:.1f}" if total else "" for count, total in shares]


def rows(name, judged):
    by_kind = defaultdict(list)
    for each in judged:
        by_kind[each.turn.kind].append(each)
    return [(name, k, len(part), *figures(part)) for k, part in (by_kind | {"all": judged}).items()]


def print_mistakes(judged):
    for turn, result, right in judged:
        if (right and result.accepted) or not (turn.act or result.accepted):
            continue
        reading = result.parses[0].semantics if result.parses else result.act
        print(
            f"{'right' if right else 'WRONG'} {result.verdict} {result.certainty or 0:.2f}",
            f"{turn.text!r} -> {reading}; wanted {turn.act} {turn.values or ''}",
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=BOTS)
    parser.add_argument("--mistakes", action="store_true", help="print each mistake and refusal")
    parser.add_argument("--keep", type=Path, help="a folder in which models are kept and reused")
    options, found = parser.parse_args(), []
    for name in options.names:
        kept, started = options.keep and options.keep / f"{name}.dialact", perf_counter()
        if kept and kept.exists():
            model = kept.read_bytes()
        else:
            model = trained(name)
            print(f"{name} trained in {perf_counter() - started:.1f} s")
            if kept:
                kept.parent.mkdir(parents=True, exist_ok=True)
                kept.write_bytes(model)
        judged = judge(Classifier.from_bytes(model), caller_turns(name))
        if options.mistakes:
            print_mistakes(judged)
        found += rows(name, judged)
    print(table(HEADER, found))


if __name__ == "__main__":
    main()
