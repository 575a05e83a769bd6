"""ICSI MRDA: the utterances of research meetings, in five classes of dialogue act."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, cycle
from typing import Any, NamedTuple

from dialact.input.request import LabelledRequest, RequestContext
from dialact_training.data.corpora.base import Corpus, Files, Views, find

_ACTS = {
    "B": "backchannel",
    "D": "disruption",
    "F": "floor_grabber",
    "Q": "question",
    "S": "statement",
}
# Each split's list, and how many of its meetings are in the standard split.
_SPLITS = {"train": ("train", 51), "dev": ("val", 11), "test": ("test", 11)}
_KEYS = ("previous_text", "speaker_changed", "duration", "pause")
_SOME_KEYS = [keys for size in range(1, len(_KEYS)) for keys in combinations(_KEYS, size)]
_UNALIGNED = "XXXX"


class _Utterance(NamedTuple):
    start: float
    end: float
    words: list[tuple[float, str]]  # each with the time by which it had been said
    tag: str
    speaker: str

    def text_by(self, time: float) -> str:
        return " ".join(word for end, word in self.words if end <= time)


def _utterances(dadb: bytes) -> Iterator[_Utterance]:
    """The rows that have words. Only `.trans` files have punctuation, and they are never read."""
    for line in dadb.decode().splitlines():
        start, end, _, _, entries, tag, _, speaker, *_ = line.split(",")
        if not entries:
            continue
        words = []
        said_by = float(end)
        # Backwards, so that a word without times takes those of the next word that has them.
        for entry in reversed(entries.split("|")):
            _, word_end, word = entry.split("+", 2)
            if word_end != _UNALIGNED:
                said_by = min(said_by, float(word_end))
            # Brackets mark the aligner's trouble with a word, and "@" speech not made out.
            words.append((said_by, "<unk>" if "@" in word else word.strip("{}<>")))
        yield _Utterance(float(start), float(end), words[::-1], tag, speaker)


def _context(utterance: _Utterance, previous: _Utterance | None) -> dict[str, Any]:
    """What is known when the utterance ends, though the previous one may still be going on."""
    context: dict[str, Any] = {"duration": round(utterance.end - utterance.start, 3)}
    if previous:
        context["previous_text"] = previous.text_by(utterance.end)
        context["speaker_changed"] = utterance.speaker != previous.speaker
        context["pause"] = round(utterance.start - min(previous.end, utterance.end), 3)
    return context


def _convert(files: Files, split: str) -> Iterator[Views]:
    classes = dict(map(str.split, find(files, "basic_da_map.txt").decode().splitlines()))
    name, count = _SPLITS[split]
    some_keys = cycle(_SOME_KEYS)
    for meeting in find(files, f"{name}_split.txt").decode().split()[:count]:
        previous = None
        for utterance in _utterances(find(files, f"{meeting}.dadb")):
            if utterance.tag and (act := _ACTS.get(classes[utterance.tag])):
                text = utterance.text_by(utterance.end)
                line = partial(LabelledRequest, text=text, act=act, group=meeting)
                context = _context(utterance, previous)
                some = {key: context.get(key) for key in next(some_keys)}
                yield {
                    "context": line(context=RequestContext(**context)),
                    "words": line(),
                    "partial": line(context=RequestContext(**some)),
                }
            previous = utterance


MRDA = Corpus(
    name="mrda",
    credit=(
        "Trained on the ICSI Meeting Recorder Dialog Act corpus, labelled by Shriberg, Dhillon, "
        "Bhagat, Ang and Carvey (2004)."
    ),
    urls=("https://github.com/NathanDuran/MRDA-Corpus/archive/refs/heads/master.tar.gz",),
    endings=(".dadb", "_split.txt", "basic_da_map.txt"),
    counts={"train": 75_664, "dev": 15_490, "test": 15_206},
    views=("context", "words", "partial"),
    convert=_convert,
)
