"""Numbers, money, dates, times, durations, digits and patterns, as callers say them.

words -> numerals (in writing) -> chart (the language's grammar) -> meanings -> TypedMatch
"""

from dialact.slots.typed.finder import TypedFinder
from dialact.slots.typed.match import TypedMatch
from dialact.slots.typed.patterns import PatternFinder
from dialact.slots.typed.whole import parse_typed, resolve

__all__ = ["PatternFinder", "TypedFinder", "TypedMatch", "parse_typed", "resolve"]
