"""From a request's body to its answer's, without holding up other callers."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from dialact.errors import TurnError
from dialact.intake import turn_of
from dialact.request import Request, decode
from dialact.service.metrics import Metrics
from dialact.service.settings import MAX_BATCH_TURNS
from dialact.service.swaps import LiveModel, Loaded
from dialact.turn import Hypothesis, Turn

T = TypeVar("T")

# A turn within both bounds is answered on the event loop, which saves two thread switches.
_SMALL_BYTES = 24_000
_SMALL_WORDS = 200
_THREADS = 4


class _RawBatch(Struct, forbid_unknown_fields=True):
    # Each turn is decoded by itself, so that other threads can run in between.
    turns: Annotated[list[Raw], Meta(max_length=MAX_BATCH_TURNS)]


def read_request(body: bytes | Raw) -> Turn:
    return turn_of(decode(body, Request))


def _read_batch(body: bytes) -> list[Turn]:
    turns = []
    for position, raw in enumerate(decode(body, _RawBatch).turns):
        try:
            turns.append(read_request(raw))
        except TurnError as error:
            field = f"turns[{position}]" + (f".{error.field}" if error.field else "")
            raise type(error)(error.message, field=field) from None
    return turns


class Answerer:
    def __init__(self, model: LiveModel, metrics: Metrics) -> None:
        self._model = model
        self._metrics = metrics
        self._threads = ThreadPoolExecutor(_THREADS)

    async def _in_thread(self, work: Callable[..., T], *arguments: object) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work, *arguments)

    def _answer(self, loaded: Loaded, turn: Turn, explain: bool) -> tuple[bytes, float]:
        classifier = loaded.classifier
        started = perf_counter()
        result = classifier.classify_turn(turn, explain=explain)
        seconds = perf_counter() - started
        # The result's words are the ones that the model read, after its respellings.
        words = tuple(result.text.split())
        unknown = len(classifier.unknown_words(Turn((Hypothesis(words, 1.0),))))
        new_context = bool(classifier.unknown_context(turn))
        self._metrics.count_turn(result, loaded.counters, seconds, len(words), unknown, new_context)
        return msgspec.json.encode(result), seconds

    async def classify(
        self, body: bytes, read: Callable[[bytes], Turn] = read_request, explain: bool = False
    ) -> tuple[bytes, float]:
        """The result as JSON, and the seconds that inference took."""
        if len(body) > _SMALL_BYTES:
            return await self._in_thread(
                lambda: self._answer(self._model.loaded, read(body), explain)
            )
        turn = read(body)
        if sum([len(hypothesis.words) for hypothesis in turn.hypotheses]) > _SMALL_WORDS:
            return await self._in_thread(self._answer, self._model.loaded, turn, explain)
        return self._answer(self._model.loaded, turn, explain)

    def _answer_batch(self, body: bytes) -> bytes:
        loaded = self._model.loaded
        results = [self._answer(loaded, turn, False)[0] for turn in _read_batch(body)]
        return b'{"results":[%b]}' % b",".join(results)

    async def classify_batch(self, body: bytes) -> bytes:
        return await self._in_thread(self._answer_batch, body)
