"""Prometheus metrics, counted in shared memory.

Each worker adds to a row of its own, which its replacement takes over, and a scrape sums the
rows. So totals are exact across workers and restarts, and a count costs one addition.
"""

import threading
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, product

import numpy as np
from prometheus_client import CollectorRegistry, generate_latest
from prometheus_client.core import (
    CounterMetricFamily,
    GaugeMetricFamily,
    HistogramMetricFamily,
    Metric,
)
from prometheus_client.registry import Collector

from dialact.result import ModelId, Result
from dialact.service.problems import CODES
from dialact.service.processes.shared import shared_numbers
from dialact.service.verdicts import VERDICTS

ROUTES = ("/classify", "/classify/batch", "/model/parse", "/reload", "other")
MAX_COUNTED_ACTS = 2_000

_STATUSES = (200, 308, *CODES)
_OUTCOMES = tuple(product(("model", "rules"), ("false", "true")))  # (source, accepted)
_SECONDS = (
    *(0.00005, 0.0001, 0.00015, 0.0002, 0.0003, 0.0004, 0.0005, 0.00075),
    *(0.001, 0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.5, 2.5),
)
_PROBABILITIES = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0)

# Where each thing starts in a row. A histogram is its buckets, the overflow, then its sum.
_WORDS, _UNKNOWN_WORDS, _UNKNOWN_CONTEXT, _RESTARTS, _DROPPED, _FAILED_RELOADS, _RELOADS = range(7)
_PARTIAL_TURNS = _RELOADS + 1
_VERDICTS = {verdict: cell for cell, verdict in enumerate(VERDICTS, _PARTIAL_TURNS + 1)}
_INFERENCE = max(_VERDICTS.values()) + 1
_CONFIDENCE = _INFERENCE + len(_SECONDS) + 2
_CERTAINTY = _CONFIDENCE + len(_PROBABILITIES) + 2
_LATENCY = {
    route: _CERTAINTY + len(_PROBABILITIES) + 2 + number * (len(_SECONDS) + 2)
    for number, route in enumerate(ROUTES)
}
_REQUESTS = {
    key: cell
    for cell, key in enumerate(product(ROUTES, _STATUSES), _LATENCY["other"] + len(_SECONDS) + 2)
}
_OTHER_ACTS = max(_REQUESTS.values()) + 1
_WIDTH = _OTHER_ACTS + len(_OUTCOMES) * (1 + MAX_COUNTED_ACTS)


def extend_counted_acts(counted: Sequence[str], acts: Sequence[str]) -> tuple[str, ...]:
    """Add a model's acts. Earlier ones keep their places, and so their counts."""
    return tuple(dict.fromkeys([*counted, *acts]))[:MAX_COUNTED_ACTS]


def act_counters(counted: Sequence[str]) -> dict[str, int]:
    return {act: _OTHER_ACTS + len(_OUTCOMES) * place for place, act in enumerate(counted, 1)}


class Metrics:
    """Made before the workers are forked."""

    def __init__(self, workers: int) -> None:
        self._workers = workers
        self._table = shared_numbers(workers * _WIDTH)
        self._row = self._table[:_WIDTH]
        self._turns_lock = threading.Lock()  # large turns and batches are counted in threads

    def join(self, worker: int) -> None:
        self._row = self._table[worker * _WIDTH : (worker + 1) * _WIDTH]

    def _observe(self, start: int, bounds: tuple[float, ...], value: float) -> None:
        self._row[start + bisect_left(bounds, value)] += 1
        self._row[start + len(bounds) + 1] += value

    def count_request(self, route: str, status: int, seconds: float) -> None:
        self._row[_REQUESTS[route, status]] += 1
        self._observe(_LATENCY[route], _SECONDS, seconds)

    def count_turn(
        self,
        result: Result,
        counters: dict[str, int],
        seconds: float,
        words: int,
        unknown_words: int,
        unknown_context: bool,
    ) -> None:
        row, act = self._row, counters.get(result.act, _OTHER_ACTS)
        with self._turns_lock:
            row[act + 2 * (result.source == "rules") + result.accepted] += 1
            row[_VERDICTS[result.verdict]] += 1
            row[_WORDS] += words
            row[_UNKNOWN_WORDS] += unknown_words
            row[_UNKNOWN_CONTEXT] += unknown_context
            self._observe(_INFERENCE, _SECONDS, seconds)
            if result.confidence is not None:
                self._observe(_CONFIDENCE, _PROBABILITIES, result.confidence)
            if result.certainty is not None:
                self._observe(_CERTAINTY, _PROBABILITIES, result.certainty)

    def count_partial_turn(self, seconds: float) -> None:
        """Partial transcripts are never accepted, so they would swamp the counts of refusals."""
        with self._turns_lock:
            self._row[_PARTIAL_TURNS] += 1
            self._observe(_INFERENCE, _SECONDS, seconds)

    def count_dropped_records(self, count: int) -> None:
        with self._turns_lock:
            self._row[_DROPPED] += count

    def count_reload(self, *, succeeded: bool) -> None:
        self._row[_RELOADS if succeeded else _FAILED_RELOADS] += 1

    def count_restart(self) -> None:
        """For the supervisor, which is the only writer of this count."""
        self._row[_RESTARTS] += 1

    def render(self, model: ModelId, counters: dict[str, int]) -> bytes:
        totals = np.asarray(self._table).reshape(self._workers, _WIDTH).sum(axis=0).tolist()
        registry = CollectorRegistry()
        registry.register(_Scrape(totals, model, counters, self._workers))
        return generate_latest(registry)


class _Scrape(Collector):
    def __init__(
        self, totals: list[float], model: ModelId, counters: dict[str, int], workers: int
    ) -> None:
        self._totals = totals
        self._model = model
        self._counters = counters
        self._workers = workers

    def _counter(
        self,
        name: str,
        text: str,
        labels: Sequence[str],
        cells: Iterable[tuple[Sequence[str], int]],
    ) -> Metric:
        family = CounterMetricFamily(f"dialact_{name}", text, labels=labels)
        for values, cell in cells:
            family.add_metric(values, self._totals[cell])
        return family

    def _histogram(
        self, name: str, text: str, bounds: tuple[float, ...], starts: int | dict[str, int]
    ) -> Metric:
        labels = ["route"] if isinstance(starts, dict) else []
        family = HistogramMetricFamily(f"dialact_{name}", text, labels=labels)
        for route, start in starts.items() if isinstance(starts, dict) else [("", starts)]:
            *counts, total = self._totals[start : start + len(bounds) + 2]
            buckets = zip([*map(str, bounds), "+Inf"], accumulate(counts), strict=True)
            family.add_metric([route] if labels else [], list(buckets), total)
        return family

    def collect(self) -> Iterator[Metric]:
        requests = (((route, str(status)), cell) for (route, status), cell in _REQUESTS.items())
        yield self._counter("requests", "Requests answered.", ("route", "status"), requests)
        yield self._histogram(
            "request_duration_seconds", "Time from a request to its answer.", _SECONDS, _LATENCY
        )
        yield self._histogram(
            "inference_duration_seconds", "Time to classify one turn.", _SECONDS, _INFERENCE
        )
        yield self._histogram(
            "confidence", "Probability of the best act.", _PROBABILITIES, _CONFIDENCE
        )
        yield self._histogram(
            "certainty", "Probability that the whole reading is right.", _PROBABILITIES, _CERTAINTY
        )
        verdicts = (([verdict], cell) for verdict, cell in _VERDICTS.items())
        yield self._counter("verdicts", "Final turns, by verdict.", ["verdict"], verdicts)
        acts = self._counters
        if len(acts) == MAX_COUNTED_ACTS:
            acts = {"(other)": _OTHER_ACTS} | acts
        turns = (
            ((act, *outcome), cell)
            for act, start in acts.items()
            for cell, outcome in enumerate(_OUTCOMES, start)
        )
        yield self._counter("turns", "Final turns, by act.", ("act", "source", "accepted"), turns)
        reloads = [(["success"], _RELOADS), (["failure"], _FAILED_RELOADS)]
        yield self._counter("reloads", "Attempts to swap the model.", ["outcome"], reloads)
        for name, text, cell in [
            ("partial_turns", "Partial transcripts classified.", _PARTIAL_TURNS),
            ("words", "Words in best hypotheses.", _WORDS),
            ("unknown_words", "Of those, words that the model has never seen.", _UNKNOWN_WORDS),
            ("unknown_context_turns", "Turns with context new to the model.", _UNKNOWN_CONTEXT),
            ("dropped_records", "Turns that --record could not write.", _DROPPED),
            ("worker_restarts", "Workers that were replaced.", _RESTARTS),
        ]:
            yield self._counter(name, text, (), [((), cell)])
        yield GaugeMetricFamily("dialact_workers", "Worker processes.", self._workers)
        info = GaugeMetricFamily(
            "dialact_model_info", "The model being served.", labels=["name", "version"]
        )
        info.add_metric([self._model.name, self._model.version], 1)
        yield info
