"""Two names that have moved, until their importers follow."""

from dialact.readings.decoding.decoder import spoken_order
from dialact.slots.roles import plain_act

__all__ = ["plain_act", "spoken_order"]
