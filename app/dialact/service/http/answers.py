"""From a request's body to its result, counted and recorded, without holding up other callers."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from time import perf_counter
from typing import TypeVar

import msgspec

from dialact.input.intake import turn_of
from dialact.input.request import Request
from dialact.input.turn import Turn
from dialact.result import Result
from dialact.service.http.batches import read_batch
from dialact.service.http.calls import Call
from dialact.service.model.loading import Loaded
from dialact.service.processes.metrics import Metrics
from dialact.service.processes.recorder import Recorder

T = TypeVar("T")
Reader = Callable[[bytes], Request]

# A turn within these bounds is never slow. It is answered on the event loop, which
# saves two thread switches. Any other goes to a thread, where it can be interrupted.
QUICK_BODY_BYTES = 16_000
QUICK_UNICODE_BYTES = 3_000  # of those, outside ASCII: normalising can expand them 18-fold
QUICK_WORDS = 400  # of its hypotheses and its network together
QUICK_LENGTH = 40  # of one hypothesis or network, since parsing can take its square or cube
# A turn up to this many times those bounds is a long story, and takes milliseconds. Such turns
# share one thread, since several would spend a third of their time passing the GIL around.
_STORY = 5
_THREADS = 4
_ASCII = bytes(range(128))


def _is_slow_to_read(body: bytes) -> bool:
    if len(body) > QUICK_BODY_BYTES:
        return True
    escaped = 3 * body.count(b"\\u") if b"\\" in body else 0
    raw = 0 if body.isascii() else len(body.translate(None, delete=_ASCII))
    return escaped + raw > QUICK_UNICODE_BYTES


def _size(turn: Turn) -> tuple[int, int]:
    """How many words a turn has, and how many of them stand in a row at most."""
    words = length = 0
    if turn.network:
        length = len(turn.network)
        for bin_ in turn.network:
            words += len(bin_.arcs)
    for hypothesis in turn.hypotheses:
        words += len(hypothesis.words)
        if len(hypothesis.words) > length:
            length = len(hypothesis.words)
    return words + len(turn.context.previous_words or ()), length


async def _run_in(threads: ThreadPoolExecutor, work: Callable[..., T], *arguments: object) -> T:
    return await asyncio.get_running_loop().run_in_executor(threads, work, *arguments)


class Answerer:
    def __init__(self, metrics: Metrics, recorder: Recorder | None) -> None:
        self._metrics = metrics
        self._recorder = recorder
        self._threads = ThreadPoolExecutor(_THREADS)
        self._story_thread = ThreadPoolExecutor(1)

    async def classify(
        self, loaded: Loaded, call: Call, read: Reader, explain: bool = False
    ) -> tuple[Result, float]:
        """The result, and the seconds that inference took."""
        if len(call.body) > QUICK_UNICODE_BYTES and _is_slow_to_read(call.body):
            return await _run_in(self._threads, self._read_and_answer, loaded, call, read, explain)
        request = read(call.body)
        turn = turn_of(request)
        words, length = _size(turn)
        if words <= QUICK_WORDS and length <= QUICK_LENGTH:
            return self._answer(loaded, call, request, turn, explain)
        is_story = words <= _STORY * QUICK_WORDS and length <= _STORY * QUICK_LENGTH
        threads = self._story_thread if is_story else self._threads
        return await _run_in(threads, self._answer, loaded, call, request, turn, explain)

    async def classify_batch(self, loaded: Loaded, call: Call) -> bytes:
        return await _run_in(self._threads, self._answer_batch, loaded, call)

    def _read_and_answer(
        self, loaded: Loaded, call: Call, read: Reader, explain: bool
    ) -> tuple[Result, float]:
        request = read(call.body)
        return self._answer(loaded, call, request, turn_of(request), explain)

    def _answer_batch(self, loaded: Loaded, call: Call) -> bytes:
        turns = read_batch(call.body)
        results = [msgspec.json.encode(self._answer(loaded, call, *each)[0]) for each in turns]
        return b'{"results":[%b]}' % b",".join(results)

    def _answer(
        self, loaded: Loaded, call: Call, request: Request, turn: Turn, explain: bool = False
    ) -> tuple[Result, float]:
        classifier = loaded.classifier
        started = perf_counter()
        result = classifier.classify_turn(turn, explain=explain)
        seconds = perf_counter() - started
        if not turn.final:  # the final transcript follows, and that is what is counted and kept
            self._metrics.count_partial_turn(seconds)
            return result, seconds
        words = result.text.split()
        unknown = len(classifier.unknown_words(words))
        new_context = bool(request.context and classifier.unknown_context(turn))
        self._metrics.count_turn(result, loaded.counters, seconds, len(words), unknown, new_context)
        if self._recorder:
            self._recorder.record(call.request_id, request, result)
        return result, seconds
