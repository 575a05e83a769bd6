"""Numbers, money, dates, times, durations, digits and patterns, as callers say them.

words -> numerals (in writing) -> chart (the language's grammar) -> meanings -> TypedMatch
"""

from dialact.slots.typed.finder import TypedFinder, parse_typed, resolve
from dialact.slots.typed.match import TypedMatch
from dialact.slots.typed.patterns import PatternFinder

__all__ = ["PatternFinder", "TypedFinder", "TypedMatch", "parse_typed", "resolve"]
