"""Slows a thread down, so that it can work beside the event loop without starving it."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_WORK_SECONDS = 0.001
_REST_SECONDS = 0.003


@contextmanager
def paced(requests_served: Callable[[], float]) -> Iterator[None]:
    """Within the block, this thread rests after each millisecond in which requests were served.

    A request gives up the GIL about ten times, and a busy thread makes it wait for each return.
    The profiler's hook is used since it runs at every call, in code that knows nothing of this.
    """
    resumed, served = time.perf_counter(), requests_served()

    def rest(*_: object) -> None:
        nonlocal resumed, served
        if time.perf_counter() - resumed > _WORK_SECONDS:
            if served != (served := requests_served()):
                time.sleep(_REST_SECONDS)
            resumed = time.perf_counter()

    sys.setprofile(rest)
    try:
        yield
    finally:
        sys.setprofile(None)
