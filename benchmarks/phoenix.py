"""The Phoenix parser and the rule layer on DSTC2's test turns, with the restaurant grammar."""

from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import dialact_models
from benchmarks.load import ensure_fetched
from dialact.acts import NULL
from dialact.input.tokens import words_of
from dialact.rules import Rules
from dialact.rules.phoenix import Parser, read_grammar, read_sources
from dialact_training.data.corpora.dstc2 import DSTC2

RUNS = 3


def timing_row(name, function, inputs):
    runs = []
    for _ in range(RUNS):
        microseconds = []
        for each in inputs:
            start = perf_counter()
            function(each)
            microseconds.append((perf_counter() - start) * 1e6)
        runs.append((median(microseconds), quantiles(microseconds, n=100)[-1]))
    typical, slow = map(median, zip(*runs, strict=True))
    return f"| {name} | {len(inputs):,} | {typical:,.0f} | {slow:,.0f} |"


def accuracy_row(rules, examples):
    """A turn that matches no rule counts as `null`, with no items."""
    right_acts = right_items = all_items = 0
    for example in examples:
        match = rules.interpret(example.turn)
        act, items = (match.act, match.items) if match else (NULL, ())
        right_acts += act == example.act
        right_items += len(set(items) & set(example.items))
        all_items += len(items) + len(example.items)
    return (
        f"| Rules alone | {right_acts / len(examples):.1%} | {200 * right_items / all_items:.1f} |"
    )


def main():
    ensure_fetched(DSTC2)
    examples = DSTC2.load("test", "full")
    turns = [example.turn for example in examples]
    hypotheses = [hypothesis.words for turn in turns for hypothesis in turn.hypotheses]
    sources = read_sources(Path(dialact_models.__file__).parent / "grammars/restaurant")
    parser, rules = Parser(read_grammar(sources), words_of), Rules(sources)

    print("| Job | Inputs | Median, µs | 99th percentile, µs |\n|---|--:|--:|--:|")
    print(timing_row("Load the grammar", Rules, [sources] * 20))
    print(timing_row("Parse a hypothesis", parser.parse, hypotheses))
    print(timing_row("Interpret a turn", rules.interpret, turns))
    print("\n| DSTC2 test, full input | Acts | Items F1 |\n|---|--:|--:|")
    print(accuracy_row(rules, examples))


if __name__ == "__main__":
    main()
