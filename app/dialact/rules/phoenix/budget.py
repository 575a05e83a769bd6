"""Bounds the work that an ambiguous grammar can make of a long input."""

from dialact.errors import TooLargeError


class Budget:
    """Steps of search, which several parses can share."""

    __slots__ = ("steps_left",)

    def __init__(self, steps: int) -> None:
        self.steps_left = steps

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise TooLargeError("the input is too ambiguous under this grammar; shorten it")
