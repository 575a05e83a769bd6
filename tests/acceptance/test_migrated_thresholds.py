"""Each check of formats 1 and 2 still refuses the turns that it refused."""

import msgspec
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy.special import expit

from dialact.acceptance import CertaintyModel, Thresholds
from dialact.acceptance.features import log_odds
from dialact.migration.thresholds import to_certainty

SHARES = st.floats(0.01, 0.99)
STORED = st.fixed_dictionaries(
    {
        "accept": st.floats(0.1, 0.6),
        "accept_unfamiliar": st.sampled_from([0.0, 0.5]),
        "accept_values": st.sampled_from([0.0, 0.7]),
        "support": st.sampled_from([0.0, 0.15]),
        "known_words": st.sampled_from([0.0, 0.001, 0.65]),
    }
)


def migrated(limits, scorer):
    manifest = {"thresholds": dict(limits), "scorer": scorer}
    to_certainty(manifest)
    model = msgspec.convert(manifest.get("certainty", {}), CertaintyModel)
    return model, msgspec.convert(manifest["thresholds"], Thresholds)


@given(STORED, SHARES, SHARES, st.sampled_from([0, 0.5, 0.8, 1]), st.booleans())
def test_a_turn_is_accepted_if_every_stored_check_lets_it(limits, act, values, known, unsupported):
    model, thresholds = migrated(limits, {"kind": "mentions", "framer": {"kind": "linear"}})
    prob, unsupported = act * values, unsupported and bool(limits["support"])
    least = max(limits["accept"], limits["accept_unfamiliar"] if known < 1 else 0)
    assume(abs(prob - least) > 0.001)
    wanted = (
        prob >= least
        and values >= limits["accept_values"]
        and known >= limits["known_words"]
        and not unsupported
    )
    features = {"bias": 1, "reading_odds": log_odds(prob), "values_prob": values, "known": known}
    in_scope, right = model.probabilities(features | {"unsupported": unsupported})
    assert (in_scope * right >= thresholds.accept) == wanted
    assert model.least_support == limits["support"]


@pytest.mark.parametrize("wrap", [lambda linear: linear, lambda linear: {"framer": linear}])
def test_the_chance_of_being_out_of_scope_still_lowers_the_probability(wrap):
    model, _ = migrated({"accept": 0.4}, wrap({"kind": "linear", "scoped": True}))
    found = model.probabilities({"bias": 1, "reading_odds": log_odds(0.9), "out_of_scope": 1.5})
    assert found == pytest.approx((expit(-1.5), 0.9), abs=1e-3)


def test_the_grammars_limits_are_kept():
    stored = {"rules_below": 0.1, "rules_coverage": 0.8, "rules_certainty": 0.4}
    assert migrated(stored, {"kind": "linear"})[1] == Thresholds(**stored)
    assert migrated(stored, None)[1].accept == pytest.approx(0.9 * 0.8)
