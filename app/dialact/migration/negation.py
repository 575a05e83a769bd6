"""Gives a model that was trained without the models of speech those that read negation.

Such a model learned fillers, replies and stories from its own examples, and those are gone. So
it still reads a turn whole, unless the turn has a word that may rule a value out.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

import msgspec
import numpy as np
from msgspec.structs import replace

from dialact.acts import DENY
from dialact.features.edges import END
from dialact.features.vocabulary import ROOT, Vocabulary
from dialact.input.tokens import Words
from dialact.migration.manifest import ArrayReader, Manifest
from dialact.migration.tables import read_table
from dialact.slots.readings import Frame
from dialact.speech import Speech
from dialact.speech.cues import FIRST, Cues
from dialact.speech.shipped import load_speech

_WORD_SETS = ("best_words", "nbest_words", "bounded_words", "sure_words")
_NOISE = 0.95  # the share of weights that are too weak, in a model of N-best lists


def speech_for(
    manifest: Manifest, negators: Sequence[str] | None, read_array: ArrayReader
) -> Speech:
    """`negators` are format 2's phrases, less those that the model had before wanted values."""
    shipped = load_speech("en")
    # "No" is left to the model, since the speech would take it for a reply, and drop it.
    words = shipped.negation.cue_words() - {"no"}
    if negators is not None:
        words = words.intersection(" ".join(negators).split())
    return replace(
        shipped,
        fluency=replace(shipped.fluency, fillers=frozenset()),
        cues=Cues({name: 1.0 for word in sorted(words) for name in (word, FIRST + word)}),
        taught=_taught(manifest, words, negators or (), read_array),
        background_share=1.0,
    )


def _taught(
    manifest: Manifest, cues: Collection[str], negators: Collection[str], read_array: ArrayReader
) -> dict[str, frozenset[str]]:
    """By act, the contexts of cues that the model's weights show it was trained on."""
    scorer = manifest["scorer"]
    if "weights" not in scorer["framer"]:  # a combination of models
        return {}
    table, acts = read_table(scorer["framer"]["weights"], read_array), _column_acts(scorer)
    nodes = _short_phrases(table.vocabulary)
    following = defaultdict(list)
    for first, *second in nodes:
        following[first] += second
    # Among the rivals of N-best lists nearly any pair has occurred, so only strong weights count.
    noisy = "nbest_words" in scorer["framer"]["features"]["sets"] and len(table.values)
    least = np.quantile(np.abs(table.values), _NOISE) if noisy else 0.0

    def act_of(*words: str) -> str | None:
        weights = table.rows(nodes.get(words, [])).sum(axis=0)[: len(acts)]
        return acts[weights.argmax()] if weights.max() > least else None

    distilled = bool(manifest.get("provenance", {}).get("teacher"))
    taught = defaultdict(set)
    for cue in cues:
        for second in following[cue]:
            act, pair = act_of(cue, second), f"{cue} {second}"
            # A teacher's sentences give "dont book" a weight for `book` too, and so may an example
            # of "I don't want Monday, book Friday". Then the cue must be what changes the act.
            if act and not ((distilled or pair in negators) and act_of(second) in (act, None)):
                taught[act].update(_contexts(pair, following[second], following["to"]))
    return {act: frozenset(contexts) for act, contexts in taught.items()}


def _contexts(pair: str, thirds: Sequence[str], infinitives: Sequence[str]) -> Iterator[str]:
    """Contexts are longer than many models' n-grams, so they are chained from pairs."""
    yield pair
    for third in thirds:
        yield f"{pair} {third}"
        if third == "to":
            yield from (f"{pair} to {verb}" for verb in infinitives)


def _short_phrases(vocabulary: Vocabulary) -> dict[Words, list[int]]:
    """The nodes of each word and each pair of words, in all the feature sets that count them."""
    phrases: dict[int, Words] = {}
    nodes = defaultdict(list)
    for node, (parent, token) in enumerate(zip(vocabulary.parents, vocabulary.tokens, strict=True)):
        if parent == ROOT and token in _WORD_SETS:
            phrases[node] = ()
        elif parent in phrases and len(phrases[parent]) < 2 and token != END:
            phrases[node] = (*phrases[parent], token)
            nodes[phrases[node]].append(node)
    return nodes


def _column_acts(scorer: Manifest) -> list[str | None]:
    """The act that each column of the framer's weights speaks for, if any."""
    framer, frames = scorer["framer"], msgspec.convert(scorer["frames"], list[Frame])
    acts: list[str | None] = [frame.act for frame in frames]
    if framer["kind"] == "neural":  # its hidden units come first
        return [None] * (framer["weights"]["outputs"] - len(acts)) + acts
    if framer["kind"] != "frames":
        return acts
    # A cue that speaks for a wanted value is noise, and must not let a negated value through.
    act_of = {role.name: DENY for frame in frames for role in frame.holds or () if role.act == DENY}
    act_of |= {str(item): item.act for frame in frames for item in frame.items}
    act_of |= {frame.act: frame.act for frame in frames}
    return [act_of.get(name) for name in framer["part_names"]]
