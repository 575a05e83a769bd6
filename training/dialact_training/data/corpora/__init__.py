"""The public corpora that `dialact fetch` knows, and the names that select parts of them."""

from collections.abc import Sequence
from pathlib import Path

from dialact.errors import DataError
from dialact_training.data.corpora.base import Corpus
from dialact_training.data.corpora.dstc2 import DSTC2
from dialact_training.data.corpora.mrda import MRDA
from dialact_training.data.dataset import Dataset
from dialact_training.data.readers import read_labelled

__all__ = ["CORPORA", "Corpus", "corpus_of", "load_data"]

CORPORA = {corpus.name: corpus for corpus in [DSTC2, MRDA]}


def corpus_of(data: str) -> Corpus | None:
    """The corpus that `CORPUS[:SPLIT[:VIEW]]` names. Anything else is a path."""
    return CORPORA.get(data.partition(":")[0])


def load_data(
    data: str,
    default_split: str,
    *,
    views: Sequence[str] = (),
    text_column: str | None = None,
    label_column: str | None = None,
) -> Dataset:
    """Read a file, or part of a corpus. For training, a corpus brings its dev split."""
    corpus = corpus_of(data)
    if corpus is None:
        if not Path(data).exists():
            raise DataError(f"{data} is neither a file nor a corpus ({', '.join(CORPORA)})")
        return read_labelled(Path(data), text_column=text_column, label_column=label_column)
    split, _, view = data.partition(":")[2].partition(":")
    split = split or default_split
    training = default_split == "train"
    views = [view] if view else views or corpus.views[: None if training else 1]
    examples = [example for view in views for example in corpus.load(split, view)]
    with_dev = training and split == "train"
    dev = [example for view in views if with_dev for example in corpus.load("dev", view)]
    return Dataset(examples, dev, corpus.ontology(), corpus.credit)
