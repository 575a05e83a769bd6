"""Finds the turns of a service's traffic that are most worth labelling."""

from collections.abc import Iterable

from dialact.classifier import Classifier
from dialact.input.request import Request
from dialact.input.turn import Turn
from dialact_training.data.readers.review import Suggestion
from dialact_training.teaching.teacher import Teacher
from dialact_training.traffic.pool import Pool
from dialact_training.traffic.reasons import explain_pick
from dialact_training.traffic.selection import select

__all__ = ["suggest"]


def suggest(
    classifier: Classifier,
    traffic: Iterable[tuple[Request, Turn]],
    count: int,
    teacher: Teacher | None,
) -> list[Suggestion]:
    """At most `count` turns, the most frequent first and then the most useful."""
    pool = Pool(classifier)
    for request, turn in traffic:
        pool.add(request, turn)
    picks = sorted(select(pool.candidates(), count, teacher), key=lambda pick: -pick.times)
    return [explain_pick(classifier, pick, taught=teacher is not None) for pick in picks]
