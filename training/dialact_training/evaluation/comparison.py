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
    verdict: str


def _difference(name: str, pairs: Iterable[tuple[bool, bool]]) -> Difference:
    tally = Counter(pairs)
    wins, losses = tally[True, False], tally[False, True]
    p_value = min(2 * float(bdtr(min(wins, losses), wins + losses, 0.5)), 1.0)
    return Difference(name, wins, losses, p_value)


def _verdict(differences: list[Difference], model: str, other: str) -> str:
    # The measures share the allowance, or two tests would find a difference twice as often.
    clear = [d for d in differences if d.p_value < SIGNIFICANCE / len(differences)]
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
    pairs = zip(outcomes, others, strict=True)
    differences = [_difference("acts", ((a.act_right, b.act_right) for a, b in pairs))]
    if (ours := with_items(outcomes)) and (theirs := with_items(others)):
        pairs = zip(ours, theirs, strict=True)
        differences.append(_difference("items", ((a.items_right, b.items_right) for a, b in pairs)))
    return Comparison(measure(others), differences, _verdict(differences, *names))
