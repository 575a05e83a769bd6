"""Three files in step: words in `seq.in`, their BIO tags in `seq.out`, and acts in `label`."""

import re
from collections.abc import Mapping, Sequence

from dialact.errors import DataError, TurnError
from dialact_training.data.dataset import Dataset
from dialact_training.data.readers.labels import Labelled, Mark, dataset_of, turn_of_text
from dialact_training.data.readers.source import Source, tidy

TAGGED_FILES = ("seq.in", "seq.out", "label")
_TAG = re.compile(r"O|([BIESLU])[-_](.+)")  # also BIOES and BILOU


def _marks(words: Sequence[str], tags: Sequence[str]) -> list[Mark]:
    if len(words) != len(tags):
        raise TurnError(f"there are {len(tags)} tags for the {len(words)} words in seq.in")
    marks: list[Mark] = []
    start, open_slot = 0, None
    for word, tag in zip(words, tags, strict=True):
        if not (match := _TAG.fullmatch(tag)):
            raise TurnError(f"{tag!r} is no tag; write O, B-slot or I-slot")
        place, slot, end = match[1], match[2], start + len(word)
        if slot and slot == open_slot and place in "IEL":
            marks[-1] = marks[-1]._replace(end=end)
        elif slot:
            marks.append(Mark(slot, start, end))
        start, open_slot = end + 1, slot if slot and place in "BI" else None
    return marks


def read_tagged(files: Mapping[str, Source]) -> Dataset:
    """`files` are one folder's, by name."""
    folder = next(iter(files.values())).path.parent
    if missing := [name for name in TAGGED_FILES if name not in files]:
        raise DataError(f"{folder} needs seq.in, seq.out and label, and has no {missing[0]}")
    sources = sentences, tags, labels = [files[name] for name in TAGGED_FILES]
    columns = [source.read().rstrip().split("\n") for source in sources]
    if len({len(column) for column in columns}) > 1:
        counts = ", ".join(
            f"{n} has {len(c):,}" for n, c in zip(TAGGED_FILES, columns, strict=True)
        )
        raise DataError(f"{folder}: each file needs a line for each sentence, but {counts}")
    lines = []
    for number, (sentence, tagging, label) in enumerate(zip(*columns, strict=True), 1):
        words = sentence.split()
        if not label.strip():
            if words or tagging.strip():
                labels.complain(number, "the sentence has no label")
            continue
        blamed = tags
        try:
            marks = _marks(words, tagging.split())
            blamed = sentences
            lines.append(Labelled(turn_of_text(" ".join(words)), tidy(label), marks or None))
        except TurnError as error:
            blamed.complain(number, error)
    for source in sources:
        source.check()
    return dataset_of(lines)
