"""Whether one model is better than another, by McNemar's exact test on the same turns."""

from collections import Counter
from collections.abc import Iterable, Sequence

from msgspec import Struct
from scipy.special import bdtr

from dialact_training.evaluation.figures import Evaluation, measure
from dialact_training.evaluation.outcomes import Outcome, with_items

SIGNIFICANCE = 0.05


class Difference(Struct, frozen=True):
    """`wins` are the turns that only the model has right, and `losses` only the other."""

    measure: str
    wins: int
    losses: int
    p_value: float


class Comparison(Struct, frozen=True):
    other: Evaluation
    differences: list[Difference]
    acceptance: list[Difference]  # decides only where `differences` has nothing clear
    verdict: str
    worse: bool  # whether the verdict finds the model worse on anything


def _difference(name: str, pairs: Iterable[tuple[bool, bool]]) -> Difference:
    tally = Counter(pairs)
    wins, losses = tally[True, False], tally[False, True]
    p_value = min(2 * float(bdtr(min(wins, losses), wins + losses, 0.5)), 1.0)
    return Difference(name, wins, losses, p_value)


def _clear(differences: list[Difference]) -> list[Difference]:
    # The measures share the allowance, or two tests would find a difference twice as often.
    return [d for d in differences if d.p_value < SIGNIFICANCE / len(differences)]


def _verdict(clear: list[Difference], model: str, other: str) -> str:
    better = " and ".join(d.measure for d in clear if d.wins > d.losses)
    worse = " and ".join(d.measure for d in clear if d.wins < d.losses)
    if better and worse:
        return f"{model} is better than {other} on {better}, but worse on {worse}."
    if better or worse:
        return f"{model} is {'better' if better else 'worse'} than {other} on {better or worse}."
    return f"These turns show no clear difference between {model} and {other}."


def compare(
    outcomes: Sequence[Outcome], others: Sequence[Outcome], names: tuple[str, str]
) -> Comparison:
    """Compare two models' outcomes of the same examples. `names` go into the verdict."""
    pairs = list(zip(outcomes, others, strict=True))
    differences = [_difference("acts", ((a.act_right, b.act_right) for a, b in pairs))]
    if (ours := with_items(outcomes)) and (theirs := with_items(others)):
        exact = ((a.items_right, b.items_right) for a, b in zip(ours, theirs, strict=True))
        differences.append(_difference("items", exact))
    safe = ((not a.wrong_and_accepted, not b.wrong_and_accepted) for a, b in pairs)
    useful = (
        (a.all_right and a.result.accepted, b.all_right and b.result.accepted) for a, b in pairs
    )
    acceptance = [
        _difference("keeping wrong answers out", safe),
        _difference("accepting right answers", useful),
    ]
    clear = _clear(differences) or _clear(acceptance)
    worse = any(each.wins < each.losses for each in clear)
    return Comparison(measure(others), differences, acceptance, _verdict(clear, *names), worse)
