"""The limits that a model is served with."""

from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import asdict, replace

Share = Annotated[float, Meta(ge=0, le=1)]

# A grammar gives no probabilities. If its accuracy was not measured on held-out turns, its
# certainty is this number times the share of the words that its rules cover.
FULL_PARSE_CERTAINTY = 0.9


class Thresholds(Struct, frozen=True, forbid_unknown_fields=True):
    """When a reading is accepted, and when the grammar is tried as a fallback."""

    accept: Share = 0.0  # the least certainty of an accepted reading
    by_act: dict[str, Share] = {}  # the same, for the acts that have their own
    rules_below: Share = 0.0  # the grammar is tried if the reading is less likely than this
    rules_coverage: Share = 0.6  # the least share of the words that a rule must cover
    rules_act_prob: Share = 0.0  # the least probability that the model gives the rules' act
    # On the held-out turns that the grammar answered: how often its act was right, and how often
    # its whole reading was.
    rules_confidence: Share | None = None
    rules_certainty: Share | None = None

    def least_for(self, acts: tuple[str, ...]) -> float:
        """A turn with several requests must be certain enough for each of them."""
        by_act, accept = self.by_act, self.accept
        return max([by_act.get(act, accept) for act in acts]) if by_act else accept

    def overridden(self, accept: float) -> "Thresholds":
        """A copy with another threshold. The per-act thresholds stay, unless `accept` is 0."""
        return replace(self, accept=accept, by_act=self.by_act if accept else {})

    def listed(self) -> dict[str, float | None]:
        """As the model card shows them."""
        fields = asdict(self)
        del fields["by_act"]
        return fields | {f"accept({act})": least for act, least in self.by_act.items()}
