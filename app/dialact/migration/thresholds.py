"""Turns the separate checks of formats 1 and 2 into one model of certainty with one threshold.

Those formats compared the reading's probability with `accept`, so that probability is the
certainty. Each of their other checks becomes a term that takes a turn below `accept` where the
check refused it.
"""

from msgspec import to_builtins

from dialact.acceptance.certainty import DECISIVE, Term
from dialact.acceptance.features import log_odds
from dialact.acceptance.thresholds import FULL_PARSE_CERTAINTY, Thresholds
from dialact.migration.manifest import Manifest

_LEAST_ACCEPT = 0.001  # A threshold of 0 would lift the other checks too.


def to_certainty(manifest: Manifest) -> None:
    limits, scorer = manifest.setdefault("thresholds", {}), manifest.get("scorer")
    unfamiliar, values, support, known = (
        limits.pop(name, 0.0)
        for name in ("accept_unfamiliar", "accept_values", "support", "known_words")
    )
    if scorer is None:
        coverage = limits.get("rules_coverage", Thresholds().rules_coverage)
        limits["accept"] = FULL_PARSE_CERTAINTY * coverage
        return
    if not all(0 <= limit <= 1 for limit in (limits.get("accept", 0), unfamiliar, values)):
        raise ValueError("a threshold is no probability")
    accept = limits.get("accept", 0.0)
    if unfamiliar or values or support or known:
        accept = limits["accept"] = max(accept, _LEAST_ACCEPT)

    terms = [Term("reading_odds", right=1.0)]
    # The chance of being out of scope was taken from every probability.
    if scorer.get("framer", scorer).get("scoped"):
        terms.append(Term("out_of_scope", in_scope=-1.0))
    else:
        terms.append(Term("bias", in_scope=DECISIVE))
    if known:
        terms.append(Term("known", in_scope=-2 * DECISIVE, below=known))
    if support:
        terms.append(Term("unsupported", in_scope=-2 * DECISIVE))
    if unfamiliar > accept:
        shift = log_odds(accept) - log_odds(unfamiliar)
        terms.append(Term("known", in_scope=shift, right=shift, below=1.0))
    if values > accept:  # a reading is never likelier than its values
        terms.append(Term("values_prob", right=log_odds(accept) - log_odds(values), below=values))
    manifest["certainty"] = {"terms": to_builtins(terms), "least_support": support}
