"""A parser for Phoenix and Olympus semantic grammars. docs/grammars.md describes the format.

files --read_sources--> texts --read_grammar--> Grammar --Parser.parse--> Parse --> text
"""

from dialact.rules.phoenix.budget import Budget
from dialact.rules.phoenix.grammar import Grammar
from dialact.rules.phoenix.output import canonical_value, format_extract, format_parse
from dialact.rules.phoenix.parser import Parser
from dialact.rules.phoenix.reader import read_grammar
from dialact.rules.phoenix.sources import read_sources
from dialact.rules.phoenix.tree import Node, Parse, Slot

__all__ = [
    "Budget",
    "Grammar",
    "Node",
    "Parse",
    "Parser",
    "Slot",
    "canonical_value",
    "format_extract",
    "format_parse",
    "read_grammar",
    "read_sources",
]
