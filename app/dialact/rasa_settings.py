"""What a model keeps of the Rasa project that it was trained on, to answer in its place."""

from msgspec import Struct

# The dimensions of Duckling that `/model/parse` gives, in English and in other languages.
DIMENSIONS = ("amount-of-money", "duration", "email", "number", "ordinal", "phone-number", "time")
DIMENSIONS_OF_ANY_LANGUAGE = ("email", "number", "phone-number")


class RasaSettings(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    dimensions: tuple[str, ...] = ()  # those that its pipeline asks of Duckling
    locale: str = "en"  # Duckling's, such as "en_GB"
    timezone: str | None = None  # Duckling's, such as "Europe/Berlin"; None is the machine's
    dotted_entities: tuple[str, ...] = ()  # such as `address.city`, which is no entity and role

    def entity_of(self, slot: str) -> str:
        """The slot's name without its role: `town` of `town.to`."""
        names = (name for name in self.dotted_entities if f"{slot}.".startswith(f"{name}."))
        return max(names, key=len, default=slot.partition(".")[0])
