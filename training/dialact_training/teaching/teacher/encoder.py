"""Sentences and words as vectors, from a transformer in ONNX."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from platformdirs import user_cache_path

from dialact.input.tokens import words_of
from dialact_training.progress import progress
from dialact_training.teaching.teacher.cache import Cache

Vectors = NDArray[np.float32]

_LONGEST = 128  # tokens; the rest of a sentence is not read
_PIECE = 64  # sentences that a thread takes at a time
_MOST_WORDS = 24_000
_WORD_STARTS = "\u2581\u0120"  # how SentencePiece and byte-level vocabularies mark a word's start


def unit_rows(vectors: Vectors) -> Vectors:
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return np.asarray(vectors / np.maximum(lengths, 1e-12), np.float32)


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class Teacher:
    """A sentence encoder whose vector is the mean of its tokens' last states."""

    def __init__(self, name: str, tokenizer: Path, network: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        self.name = name
        self._files = (tokenizer, network)
        self.cache = Cache(" ".join(map(_digest, self._files)))
        settings = Tokenizer.from_file(tokenizer)
        settings.padding, settings.truncation = None, Truncation(max_length=_LONGEST)
        self._tokenizer = settings.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # threads take whole batches, which scales better
        self._session = onnxruntime.InferenceSession(network, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.size: int = self._pool([self._tokenizer.encode("a").ids]).shape[1]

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
        tokens = (self._tokenizer.encode(sentence).ids for sentence in sentences)
        vectors = (self._pool([ids]) if ids else np.zeros(self.size) for ids in tokens)
        return {s: v.astype(np.float16).tobytes() for s, v in zip(sentences, vectors, strict=True)}

    def _pool(self, tokens: list[list[int]]) -> Vectors:
        ids = np.array(tokens, np.int64)
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0]
        return unit_rows(states.mean(axis=1) if states.ndim == 3 else states)

    def word_vectors(self) -> tuple[list[str], Vectors]:
        """The words that it reads as one token, commonest first, and their unit rows."""
        return self._words, self._word_vectors

    @cached_property
    def _words(self) -> list[str]:
        vocabulary = self._tokenizer.get_vocab(with_added_tokens=False)
        words = []
        for token in sorted(vocabulary, key=vocabulary.__getitem__):  # the commonest come first
            word = token.lstrip(_WORD_STARTS)
            if word.isalpha() and words_of(word) == (word,) and (len(word) > 1 or word.isascii()):
                ids = self._tokenizer.encode(word, add_special_tokens=False).ids
                if ids == [vocabulary[token]]:
                    words.append(word)
                    if len(words) == _MOST_WORDS:
                        break
        return words

    @cached_property
    def _word_vectors(self) -> Vectors:
        digest = hashlib.sha256(" ".join(self._words).encode())
        with self._files[1].open("rb") as network:
            digest.update(hashlib.file_digest(network, "sha256").digest())
        path = user_cache_path("dialact") / "word-vectors" / f"{digest.hexdigest()[:24]}.npy"
        with suppress(OSError, ValueError, EOFError):
            return np.asarray(np.load(path), np.float32)
        vectors = self.encode(self._words, "Reading the teacher's words").astype(np.float16)
        with suppress(OSError):  # the cache only saves time, and a file cut short does not load
            path.parent.mkdir(parents=True, exist_ok=True)
            np.save(path, vectors)
        return vectors.astype(np.float32)
