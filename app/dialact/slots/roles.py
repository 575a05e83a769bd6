"""The roles that a value can have, and the weights that they share."""

from collections.abc import Sequence

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from dialact.acts import value_act


class Role(Struct, frozen=True, array_like=True, gc=False):
    """A slot, with an optional act such as `deny`. Without one, a value takes the turn's act."""

    slot: str
    act: str | None = None

    @property
    def name(self) -> str:
        return f"<{self.act} {self.slot}>" if self.act else f"<{self.slot}>"


def plain_act(act: str) -> str:
    """The act of a value whose role has none. A denied or confirmed value needs its own role."""
    return "inform" if act in ("deny", "confirm") else value_act(act)


def sharing(roles: Sequence[Role]) -> NDArray[np.float32]:
    """(columns, roles): a role's weight is its own column plus those that it shares.

    Roles share by slot, by entity ("town" of "town.from"), by act, by the end of a slot's name
    ("from"), and all together. So a new combination of these is understood.
    """
    groups: dict[tuple[str, str | None], list[int]] = {}
    for index, role in enumerate(roles):
        entity, dotted, part = role.slot.partition(".")
        names = [("role", str(index)), ("slot", role.slot), ("entity", entity), ("all", "")]
        for name in (*names, ("act", role.act), *([("part", part)] if dotted else ())):
            groups.setdefault(name, []).append(index)
    members = sorted({tuple(group) for group in groups.values()}, key=lambda g: (len(g), g))
    return np.array([np.isin(np.arange(len(roles)), group) for group in members], np.float32)
