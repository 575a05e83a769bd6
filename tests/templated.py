"""Tells whether templates can give a sentence, so that no test asks what its model was taught."""

import re
import tomllib
from functools import cache
from itertools import permutations

import hassil


def letters(text):
    return re.sub(r"[\W_]", "", text.lower())


def giver(path, values):
    """A test of sentences. `values` gives the phrases of each slot; other slots match nothing."""
    pack = tomllib.loads(path.read_text(encoding="utf-8"))

    @cache
    def parsed(text):
        return hassil.parse_sentence(text).expression

    def ends(node, text, starts):
        """Where in `text` the node can end, from any of `starts`. Spaces do not count."""
        if not starts:
            return starts
        match node:
            case hassil.RuleReference():
                return ends(parsed(pack["expansion_rules"][node.rule_name]), text, starts)
            case hassil.Alternative():
                return set().union(*(ends(item, text, starts) for item in node.items))
            case hassil.Permutation():
                orders = (hassil.Sequence(list(order)) for order in permutations(node.items))
                return set().union(*(ends(order, text, starts) for order in orders))
            case hassil.Group():
                for item in node.items:
                    starts = ends(item, text, starts)
                return starts
            case hassil.ListReference():
                phrases = values.get(node.list_name.rstrip("0123456789"), ())
            case _:
                phrases = [node.original_text]
        spellings = map(cache_letters, phrases)
        return {at + len(each) for each in spellings for at in starts if text.startswith(each, at)}

    cache_letters = cache(letters)

    def gives(sentence):
        text = letters(sentence)
        return any(len(text) in ends(parsed(each), text, {0}) for each in pack["templates"])

    return gives
