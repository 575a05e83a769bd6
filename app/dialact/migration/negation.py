"""Gives a model that was trained without the models of speech those that read negation.

Such a model learned fillers, replies and stories from its own examples, and those are gone. So
it still reads a turn whole, unless the turn has a word that may rule a value out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from dialact.features.edges import END
from dialact.migration.manifest import ArrayReader, Manifest
from dialact.migration.tables import read_table
from dialact.scorers.weights import WeightTable
from dialact.speech import Speech
from dialact.speech.cues import FIRST, LAST, Cues
from dialact.speech.shipped import load_speech

# One word of each phrase after which release 0.2.0 refused a value, such as "rather than".
_RULING_OUT = frozenset(
    "not never dont cant except without neither nor instead than apart but".split()  # noqa: SIM905
)
_WORD_SETS = ("best_words", "nbest_words", "bounded_words", "sure_words")


def speech_for(
    manifest: Manifest, phrases: Sequence[str] | None, read_array: ArrayReader
) -> Speech:
    """`phrases` are the model's own negators: all but those that it had before wanted values."""
    words = _RULING_OUT if phrases is None else _RULING_OUT.intersection(" ".join(phrases).split())
    taught = defaultdict(set)
    scorer = manifest["scorer"]
    if stored := scorer["framer"].get("weights"):
        distilled = bool(manifest.get("provenance", {}).get("teacher"))
        pairs = _weighted_pairs(read_table(stored, read_array), _column_acts(scorer), words)
        for pair, act, changes_act in pairs:
            # A teacher's sentences give "dont book" a weight for `book` too, and so may an example
            # of "I don't want Monday, book Friday". Neither must let a negated request through.
            if changes_act or not (distilled or pair in (phrases or ())):
                taught[act].add(pair)
    shipped = load_speech("en")
    return replace(
        shipped,
        fluency=replace(shipped.fluency, fillers=frozenset()),
        cues=Cues({name: 1.0 for word in sorted(words) for name in (word, FIRST + word)}),
        negators=shipped.negators - (_RULING_OUT - words),
        taught={act: frozenset(pairs) for act, pairs in taught.items()},
        background_share=1.0,
    )


def _column_acts(scorer: Manifest) -> list[str]:
    """The act that each column of the framer's weights speaks for."""
    framer, acts = scorer["framer"], [frame["act"] for frame in scorer["frames"]]
    if framer["kind"] != "frames":
        return acts
    # A column is a part of many frames, of which the smallest says most about it.
    frames = sorted(zip(framer["parts"], acts, strict=True), key=lambda frame: -len(frame[0]))
    act_of = {part: act for parts, act in frames for part in parts}
    return [act_of.get(part, acts[0]) for part in range(len(framer["part_names"]))]


def _weighted_pairs(
    table: WeightTable, acts: Sequence[str], first_words: Collection[str]
) -> Iterator[tuple[str, str, bool]]:
    """Each pair such as "dont care", its act, and whether its second word alone has another."""

    def act_of(node: int) -> str | None:
        weights = table.row(node)[: len(acts)]
        return acts[weights.argmax()] if weights.max() > 0 else None

    vocabulary = table.vocabulary
    for node, parent in enumerate(vocabulary.parents):
        if vocabulary.tokens[parent] in first_words:
            name, *pair = vocabulary.path(node)
            if name in _WORD_SETS and len(pair) == 2 and (act := act_of(node)):
                alone = vocabulary.children[vocabulary.parents[parent]].get(pair[1])
                changes_act = alone is not None and act_of(alone) != act
                yield " ".join(pair).replace(END, LAST), act, changes_act
