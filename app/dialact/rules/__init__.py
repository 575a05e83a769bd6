"""Reads a turn with a Phoenix grammar. docs/grammars.md gives the convention."""

from dialact.rules.interpreter import RuleMatch, Rules

__all__ = ["RuleMatch", "Rules"]
