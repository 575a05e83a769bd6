"""The parser against a brute-force reference on random grammars, and the reader against noise."""

import random
import re
from functools import cache
from itertools import groupby, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dialact.errors import GrammarError
from dialact.input.turn import Hypothesis, Turn
from dialact.rules import Rules
from dialact.rules.phoenix import Parser, format_extract, format_parse, read_grammar

OPERATORS = ["", "", "", "", "*", "+", "*+"]


def random_grammar(rng, size, words):
    """Patterns by net and macro, and slots by frame. Recursion always follows a word."""
    names = [f"[n{index}]" for index in range(size)]
    rules = {}
    for index, net in enumerate(names):
        macros = [f"M{index}_{each}" for each in range(rng.randint(0, 2))]
        for depth, name in enumerate([net, *macros]):
            choices = [*words, "<s>", "</s>", *names[index + 1 :][:4], *macros[depth:] * 2]
            rules[name] = [
                [(rng.choice(OPERATORS), rng.choice(choices)) for _ in range(rng.randint(1, 3))]
                for _ in range(rng.randint(1, 3))
            ]
            if rng.random() < 0.2:
                rules[name].append([("", rng.choice(words)), ("", rng.choice(names))])
    return rules, {frame: rng.sample(names, max(2, size // 10)) for frame in "FGH"}


def sources_of(rules, frames):
    lines = []
    for name, patterns in rules.items():
        lines += [";", name] if name[0] == "[" else [name]
        lines += [f"\t({' '.join(map(''.join, pattern))})" for pattern in patterns]
    listed = (["FRAME: " + frame, "NETS:", *slots, ";"] for frame, slots in frames.items())
    return {"g.gra": "\n".join([*lines, ";"]), "frames": "\n".join(map("\n".join, listed))}


def reference_matcher(rules, words):
    @cache
    def ends(symbol, start):
        if symbol not in rules:
            return {start + 1} if words[start : start + 1] == (symbol,) else set()
        found = set()
        for pattern in rules[symbol]:
            here = {start}
            for operator, part in pattern:
                after = {end for position in here for end in ends(part, position)}
                for _ in words if "+" in operator else ():
                    after |= {end for position in after for end in ends(part, position)}
                here = after | here if "*" in operator else after
            found |= here
        return found

    return ends


def merit(sequence):
    return sum(end - start for _, start, end in sequence), -len(sequence)


def reference_parses(ends, frames, length):
    """Every best sequence of slots, under every best labelling."""
    slots = {net for nets in frames.values() for net in nets}
    best = {0: [()]}
    for end in range(1, length + 1):
        found = [
            (*before, (net, start, end))
            for net, start in product(slots, range(end))
            if end in ends(net, start)
            for before in best[max(position for position in best if position <= start)]
        ]
        if found:
            top = max(map(merit, found))
            best[end] = [each for each in found if merit(each) == top]
    sequences = [each for found in best.values() for each in found if each]
    top = max(map(merit, sequences), default=None)
    labelled = {
        (labels, each): len(list(groupby(labels)))
        for each in sequences
        if merit(each) == top
        for labels in product(*([f for f in frames if net in frames[f]] for net, _, _ in each))
    }
    fewest = min(labelled.values(), default=None)
    return {parse for parse, runs in labelled.items() if runs == fewest}


@pytest.mark.parametrize(("size", "vocabulary", "grammars"), [(6, 4, 200), (300, 40, 3)])
def test_parses_agree_with_a_brute_force_search(size, vocabulary, grammars):
    rng = random.Random(size)
    words = [f"w{index}" for index in range(vocabulary)]
    parsed = 0
    for _ in range(grammars):
        rules, frames = random_grammar(rng, size, words)
        parser = Parser(read_grammar(sources_of(rules, frames)))
        for _ in range(8):
            spoken = rng.choices(sorted(parser.words), k=rng.randint(0, 6 if size < 10 else 4))
            ends = reference_matcher(rules, ("<s>", *spoken, "</s>"))
            expected = reference_parses(ends, frames, len(spoken) + 2)
            found = parser.parse(spoken)
            assert bool(found) == bool(expected)
            parsed += bool(found)
            for parse in found:
                nodes = [slot.node for slot in parse.slots]
                spans = tuple((f"[{node.net}]", node.start, node.end) for node in nodes)
                assert (tuple(slot.frame for slot in parse.slots), spans) in expected
                while nodes:
                    node = nodes.pop()
                    nodes += node.children
                    assert node.end in ends(f"[{node.net}]", node.start)
    assert parsed > grammars * 4


PIECES = [
    *"Mxy*+()[];#@-'\0\u00df",
    *["[a]", "[B]", "[_c]", "*+", "<s>", "</s>", "%[k]%", "FRAME:"],
    *["\n", "\n\t", " ", "\r", "\n#include ", "g.gra", "\n\t([a] *[B])\n", "\n\t(*M +[_c])\n"],
]
VALID = {
    "frames": "FRAME: F\nNETS:\n\t[a]\n\t[B]\n;\n",
    "g.gra": "[a]\n\t(x *M [B])\nM\n\t(y)\n;\n[B]\n\t([_c])\n\t(%[k]%)\n;\n[_c]\n\t(+y)\n;\n",
    "k.class": "\t(x)\n",
}
edits = st.tuples(
    st.sampled_from(list(VALID)), st.integers(0, 80), st.integers(0, 2), st.sampled_from(PIECES)
)


@settings(max_examples=500)
@given(st.lists(edits, max_size=3), st.lists(st.sampled_from("xyz"), max_size=6))
def test_a_damaged_grammar_works_or_names_the_line(changes, words):
    sources = dict(VALID)
    for file, at, removed, piece in changes:
        sources[file] = sources[file][:at] + piece + sources[file][at + removed :]
    try:
        grammar, rules = read_grammar(sources), Rules(sources)
    except GrammarError as error:
        assert re.match(r"(frames|g\.gra|k\.class):\d+: ", str(error))
        return
    for parse in Parser(grammar).parse(words):
        assert format_parse(parse).count("\n") == len(parse.slots) - 1
        assert format_extract(parse, grammar.leaf_concepts()).startswith(parse.slots[0].frame)
    match = rules.interpret(Turn((Hypothesis(tuple(words), 1.0),)))
    assert match is None or (match.act in rules.acts and 0 <= match.coverage <= 1)
