"""The default teacher's word table, which comes with the package because it is slow to make."""

from dataclasses import replace
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np

from dialact_training.teaching.teacher.word_table import WordTable

_STEP = 0.3  # of a stored number, in standard deviations: it then deflates to about 4 bits


class WordTables(NamedTuple):
    general: WordTable
    for_requests: WordTable  # the same words, fine-tuned to tell callers' requests apart

    @property
    def are_fine_tuned(self) -> bool:
        return self.for_requests is not self.general


def save_tables(tables: WordTables, path: Path) -> None:
    general, tuned = tables
    step = _STEP * general.vectors.std()
    codes, tuned_codes = (np.rint(t.vectors / step).clip(-127, 127).astype(np.int8) for t in tables)
    changed = np.flatnonzero((tuned.vectors != general.vectors).any(axis=1))
    np.savez_compressed(
        path,
        words=np.frombuffer(" ".join(general.words).encode(), np.uint8),
        step=step,
        codes=codes.T.copy(),  # by column, where like sizes lie together and deflate better
        changed=changed.astype(np.int32),
        changes=(tuned_codes - codes)[changed],
        centre=general.centre,
        axes=general.axes.astype(np.float16),
    )


def load_tables(path: Path | None = None) -> WordTables:
    source = path or files("dialact_models") / "vectors" / "en.npz"
    with source.open("rb") as file, np.load(file) as held:
        words, step = held["words"].tobytes().decode().split(), held["step"]
        vectors = step * held["codes"].T.astype(np.float32, order="C")
        general = WordTable(words, vectors, held["centre"], held["axes"].astype(np.float32))
        tuned = vectors.copy()
        tuned[held["changed"]] += step * held["changes"]
    return WordTables(general, replace(general, vectors=tuned))
