"""Sentences and words as vectors, from a transformer in ONNX."""

import hashlib
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed

from dialact_training.progress import progress
from dialact_training.teaching.teacher.cache import Cache
from dialact_training.teaching.teacher.shipped import WordTables, load_tables
from dialact_training.teaching.teacher.vocabulary import likeliest_words, whole_words
from dialact_training.teaching.teacher.word_table import Vectors, WordTable, unit_rows

_LONGEST = 128  # tokens; the rest of a sentence is not read
_PIECE = 64  # sentences that a thread takes at a time
_DEFAULT_DIGEST = (
    "cdac830411c9500aa45531ed"  # of the files from which the shipped word table was made
)


def _digest(paths: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in paths:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:24]


class Teacher:
    """A sentence encoder whose vector is the mean of its tokens' last states.

    `files` are the tokenizer, the network, and any files that hold the network's weights.
    `sample` has words of the bot's language, by which a multilingual teacher chooses its own.
    """

    def __init__(
        self,
        name: str,
        files: Sequence[Path],
        revision: str | None = None,
        sample: Sequence[str] = (),
    ) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.name, self.digest, self._sample = name, _digest(files), sample
        self.revision = revision or self.digest  # the hub's commit, if it came from there
        self.cache = Cache(self.digest)
        settings = Tokenizer.from_file(files[0])
        settings.padding, settings.truncation = None, Truncation(max_length=_LONGEST)
        self.tokenizer = settings.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads take whole sentences, which scales better
        self._session = onnxruntime.InferenceSession(files[1], options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.size = len(self._pool(self.tokenizer.encode("a").ids))

    def encode(self, sentences: Sequence[str], doing: str = "Asking the teacher") -> Vectors:
        """(sentences, size) unit rows. A row depends on nothing but its own sentence."""
        distinct = dict.fromkeys(sentences)
        found = self.cache.get(distinct)
        missing = [sentence for sentence in distinct if sentence not in found]
        pieces = [missing[at : at + _PIECE] for at in range(0, len(missing), _PIECE)]
        tasks = (delayed(self._read)(piece) for piece in pieces)
        read = Parallel(-1, backend="threading", return_as="generator")(tasks)
        for vectors in progress(read, doing, len(pieces)):
            self.cache.put(vectors)
            found |= vectors
        joined = np.frombuffer(b"".join(map(found.__getitem__, sentences)), np.float16)
        return joined.reshape(-1, self.size).astype(np.float32)

    def _read(self, sentences: list[str]) -> dict[str, bytes]:
        """One at a time, because a quantised network rounds by the range of its whole batch."""
        tokens = (self.tokenizer.encode(sentence).ids for sentence in sentences)
        vectors = (self._pool(ids) if ids else np.zeros(self.size) for ids in tokens)
        return {s: v.astype(np.float16).tobytes() for s, v in zip(sentences, vectors, strict=True)}

    def _pool(self, tokens: list[int]) -> Vectors:
        ids = np.array([tokens], np.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return np.asarray(unit_rows(states.mean(axis=1) if states.ndim == 3 else states)[0])

    @cached_property
    def tables(self) -> WordTables:
        if self.digest == _DEFAULT_DIGEST:
            return load_tables()
        listed = self.cache.remembered(
            "words", lambda: " ".join(whole_words(self.tokenizer)).encode()
        )
        words = likeliest_words(listed.decode().split(), self._sample)
        table = WordTable.of(words, self.encode(words, "The teacher reads its words"))
        return WordTables(table, table)

    def word_vectors(self) -> tuple[list[str], Vectors]:
        """Words, the commonest first, and their unit rows."""
        return self.tables.general.words, self._directions

    @cached_property
    def _directions(self) -> Vectors:
        return unit_rows(self.tables.general.vectors)
