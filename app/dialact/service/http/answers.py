"""From a request's body to its answer's, without holding up other callers."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from dialact.errors import TurnError
from dialact.input.intake import turn_of
from dialact.input.request import Request, decode
from dialact.input.turn import Turn
from dialact.service.model.swaps import LiveModel, Loaded
from dialact.service.processes.metrics import Metrics
from dialact.service.settings import MAX_BATCH_TURNS

T = TypeVar("T")
Reader = Callable[[bytes], Turn]

# A turn within these bounds is never slow. It is answered on the event loop, which
# saves two thread switches. Any other goes to a thread, where it can be interrupted.
_QUICK_BODY_BYTES = 64_000
_QUICK_ASCII_BYTES = 10_000  # most full turns, whose text then needs no measuring
QUICK_TEXT_BYTES = 4_000
QUICK_WORDS = 400  # of its hypotheses and its network together
_AT_ONCE_BYTES = 24_000  # a longer one is too likely to be read in vain, and then again
_THREADS = 4


class _RawBatch(Struct, forbid_unknown_fields=True):
    # Each turn is decoded by itself, so that other threads can run in between.
    turns: Annotated[list[Raw], Meta(max_length=MAX_BATCH_TURNS)]


def read_request(body: bytes | Raw) -> Turn:
    return turn_of(decode(body, Request))


def _text_bytes(request: Request) -> int:
    texts = [arc.word for arcs in request.cnet or () for arc in arcs]
    texts += [entry if isinstance(entry, str) else entry.text for entry in request.nbest or ()]
    texts.append(request.text or "")
    if context := request.context:
        texts += context.system_act or "", context.previous_text or ""
    return len("".join(texts).encode())


def _read_if_quick(body: bytes, read: Reader) -> Turn | None:
    plain = read is read_request and body.isascii()
    if len(body) <= (_QUICK_ASCII_BYTES if plain else QUICK_TEXT_BYTES):
        return read(body)
    if read is read_request and len(body) <= _QUICK_BODY_BYTES:
        request = decode(body, Request)
        if _text_bytes(request) <= QUICK_TEXT_BYTES:
            return turn_of(request)
    return None


def _is_quick(turn: Turn) -> bool:
    words = 0
    for hypothesis in turn.hypotheses:
        words += len(hypothesis.words)
    for bin_ in turn.network or ():
        words += len(bin_.arcs)
    return words <= QUICK_WORDS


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
        words = result.text.split()
        unknown = len(classifier.unknown_words(words))
        new_context = bool(classifier.unknown_context(turn))
        self._metrics.count_turn(result, loaded.counters, seconds, len(words), unknown, new_context)
        return msgspec.json.encode(result), seconds

    def classify_at_once(self, body: bytes) -> tuple[bytes, float] | None:
        """As `classify`, or None unless the body is a short request with a quick turn."""
        turn = _read_if_quick(body, read_request) if len(body) <= _AT_ONCE_BYTES else None
        return self._answer(self._model.loaded, turn, False) if turn and _is_quick(turn) else None

    async def classify(
        self, body: bytes, read: Reader = read_request, explain: bool = False
    ) -> tuple[bytes, float]:
        """The result as JSON, and the seconds that inference took."""
        turn = _read_if_quick(body, read)
        if turn and _is_quick(turn):
            return self._answer(self._model.loaded, turn, explain)
        return await self._in_thread(
            lambda: self._answer(self._model.loaded, turn or read(body), explain)
        )

    def _answer_batch(self, body: bytes) -> bytes:
        loaded = self._model.loaded
        results = [self._answer(loaded, turn, False)[0] for turn in _read_batch(body)]
        return b'{"results":[%b]}' % b",".join(results)

    async def classify_batch(self, body: bytes) -> bytes:
        return await self._in_thread(self._answer_batch, body)
