"""Where each worker stands in a swap: whether it could load the next model, and what it serves."""

import math
import mmap

from dialact.service.processes.shared import shared_numbers

_REASON_BYTES = 512


class Ballot:
    """Made before the workers are forked. The worker that holds the store's lock runs a round."""

    def __init__(self, workers: int) -> None:
        self.workers = workers
        self._round = shared_numbers(1)  # counted up to open one, and negated to close it
        self._begun = shared_numbers(workers)  # the last round for which each began to load
        self._voted = shared_numbers(workers)
        self._objections = mmap.mmap(-1, workers * _REASON_BYTES)
        self._reached = shared_numbers(workers)  # the last generation that each turned to

    @property
    def round(self) -> int:
        """The open round, or 0."""
        return max(int(self._round[0]), 0)

    def open(self, proposer: int) -> None:
        number = int(abs(self._round[0])) + 1
        self.vote(proposer, number)
        self._round[0] = number

    def close(self) -> None:
        self._round[0] = -abs(self._round[0])

    def awaits(self, worker: int) -> bool:
        return self._voted[worker] < self.round and self._reached[worker] < math.inf

    def begin(self, worker: int, number: int) -> bool:
        """False if this worker's predecessor began the same round, and so died loading."""
        first, self._begun[worker] = self._begun[worker] != number, number
        return first

    def vote(self, worker: int, number: int, objection: str = "") -> None:
        text = objection.encode(errors="replace")[:_REASON_BYTES].ljust(_REASON_BYTES)
        self._objections[worker * _REASON_BYTES : (worker + 1) * _REASON_BYTES] = text
        self._voted[worker] = number

    def is_complete(self) -> bool:
        return not any(map(self.awaits, range(self.workers)))

    def objection(self) -> str | None:
        for worker in range(self.workers):
            text = self._objections[worker * _REASON_BYTES : (worker + 1) * _REASON_BYTES].strip()
            if text and self._voted[worker] == self.round:
                return f"in worker {worker}, {text.decode(errors='ignore')}"
        return None

    def reach(self, worker: int, generation: int) -> None:
        self._reached[worker] = generation

    def all_reached(self, generation: int) -> bool:
        return min(self._reached) >= generation

    def excuse(self, worker: int) -> None:
        """It has ended for good, so no swap need wait for it."""
        self._reached[worker] = math.inf
