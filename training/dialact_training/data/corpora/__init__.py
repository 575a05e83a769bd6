"""The public corpora that `dialact fetch` knows, and the names that select parts of them."""

from collections.abc import Sequence
from pathlib import Path

from dialact.errors import DataError
from dialact_training.data.corpora.base import Corpus
from dialact_training.data.corpora.dstc2 import DSTC2
from dialact_training.data.corpora.mrda import MRDA
from dialact_training.data.dataset import Dataset
from dialact_training.data.merging import merged
from dialact_training.data.readers import read_all

__all__ = ["CORPORA", "Corpus", "corpus_of", "load_data", "load_sources"]

CORPORA = {corpus.name: corpus for corpus in [DSTC2, MRDA]}


def corpus_of(data: str) -> Corpus | None:
    """The corpus that `CORPUS[:SPLIT[:VIEW]]` names. Anything else is a path."""
    return CORPORA.get(data.partition(":")[0])


def load_data(data: str, default_split: str) -> Dataset:
    """Read a file, a folder or part of a corpus. For training, a dev split comes with it."""
    return load_sources([data], default_split)


def load_sources(
    sources: Sequence[str],
    default_split: str,
    *,
    views: Sequence[str] = (),
    text_column: str | None = None,
    label_column: str | None = None,
    language: str | None = None,
) -> Dataset:
    """Read several of what `load_data` reads, in any formats, as one data set."""
    parts, paths = [], []
    for source in dict.fromkeys(sources):
        if corpus := corpus_of(source):
            parts.append(_load_corpus(corpus, source, default_split, views))
        elif Path(source).exists():
            paths.append(Path(source))
        else:
            raise DataError(f"{source} is neither a file nor a corpus ({', '.join(CORPORA)})")
    if paths:
        parts.append(read_all(paths, default_split, text_column, label_column, language))
    return merged(parts)


def _load_corpus(corpus: Corpus, data: str, default_split: str, views: Sequence[str]) -> Dataset:
    split, _, view = data.partition(":")[2].partition(":")
    split = split or default_split
    training = default_split == "train"
    views = [view] if view else views or corpus.views[: None if training else 1]
    examples = [example for view in views for example in corpus.load(split, view)]
    with_dev = training and split == "train"
    dev = [example for view in views if with_dev for example in corpus.load("dev", view)]
    return Dataset(examples, dev, corpus.ontology(), corpus.credit)
