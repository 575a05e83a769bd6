"""Checks that a reading accounts for the words that bear on its values.

A part of a value is worse than none: "every other Friday" is not one Friday. So a reading that
leaves such words out is refused, unless the bot's own examples leave out words of the same kind.
"""
