"""What a turn means apart from its values."""

from typing import Annotated

from msgspec import Meta, Struct

from dialact.acts import Item
from dialact.slots.roles import Role

_Share = Annotated[float, Meta(ge=0, le=1)]


class Frame(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, cache_hash=True):
    """A reading without its values: an act, and any items such as `request(phone)`."""

    act: str
    items: tuple[Item, ...] = ()
    holds: tuple[Role, ...] | None = None  # the roles that have values, if its learner lists them
    # If `holds` is None: the probability that no value was missed, when none was found and when
    # some were. The first pair is for text, and the second for N-best lists and networks.
    whole: tuple[_Share, _Share, _Share, _Share] = (1.0, 1.0, 1.0, 1.0)

    def parts(self) -> list[str]:
        return [self.act, *map(str, self.items), *(role.name for role in self.holds or ())]
