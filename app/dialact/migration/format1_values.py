"""Shares out format 1's weights of values between a span model and a pooling table.

Format 1 gave a listed value one sum of weights in each role. The weights of its neighbouring words
go to the span model, which so tells the roles apart. The rest, which are about how well it was
heard, go to the pooling table. That has a column for each slot, and takes the weights of the
slot's commonest role.
"""

import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import partial
from itertools import combinations

import numpy as np

from dialact.features.span_words import CHANNELS, Feature
from dialact.input.tokens import Words
from dialact.migration.manifest import Manifest
from dialact.migration.tables import stored_table, weighted_features
from dialact.readings.decoding.pooling_model import BELIEF, BELIEF_SCALE
from dialact.scorers.base import Floats
from dialact.scorers.weights import WeightTable
from dialact.slots.roles import Role, sharing
from dialact.slots.spans import LONGEST_SPAN

# The span model's log odds of a listed value whose neighbours say nothing. They are low, since
# pooling multiplies probabilities by posteriors, and only small odds are like probabilities.
_LISTED = -2.0
# Format 1 gave no value that no list had, and none of a slot that the shape lacked.
_UNLISTED, _NOT_HELD = -60.0, -8.0
_RULED_OUT = -3.0  # what a value loses besides, if the span model gives it no chance

_NEIGHBOUR_CHANNELS = {"after": "just before", "before": "just after"}
_IN_TEXT = (("at all",), ("posterior",), ("text", ">0.95"))  # what every value in plain text has
# Each feature set's new name, and the factor on its weights. A prompt's feature had the square
# root of the value's posterior and now has 1, so it gets that of a posterior of one half.
_RENAMED = {
    "value_prior": ("value", 1.0),
    "value_words": ("value with", 1.0),
    "value_prompted": ("prompted", math.sqrt(0.5)),
}
# The steps into which posteriors are sorted, each with a typical posterior.
_STEPS = {">0.95": 1.0, ">0.7": 0.83, ">0.37": 0.52, "<e-0": 0.37} | {
    f"<e-{power}": math.exp(-power - 0.5) for power in range(1, 13)
}


def _idle_belief(posterior: float) -> float:
    """The log odds that pooling gives a value with that posterior, if neighbours say nothing."""
    belief, smoothing = posterior / (1 + math.exp(-_LISTED)), 1e-3
    return math.log((belief + smoothing) / (1 - belief + smoothing))


class ValueWeights:
    def __init__(self, table: WeightTable, columns: Mapping[Role, int]) -> None:
        """`columns` has each role's column of the table, commonest role first."""
        self._roles, order = list(columns), list(columns.values())
        self._weights = {path: row[order] for path, row in weighted_features(table)}
        self._usual = {role.slot: place for place, role in reversed([*enumerate(self._roles)])}

    def _of(self, *path: str) -> Floats:
        return self._weights.get(path, np.zeros(len(self._roles)))

    def _pairs_inside_values(self, phrases: Collection[Words]) -> Iterator[tuple[str, Words]]:
        """For each listed phrase within a longer one, a channel and a pair of words that show it.

        Format 1 read only the longest: "north american" held no area. But a pair with a common
        neighbour, such as "chinese food" of a restaurant's name, also occurs outside that name.
        """
        for phrase in phrases:
            for start, end in combinations(range(min(len(phrase), LONGEST_SPAN) + 1), 2):
                if phrase[start:end] not in phrases:
                    continue
                before, after = phrase[max(start - 1, 0) : start + 1], phrase[end - 1 : end + 1]
                if len(after) == 2 and (after == phrase or self._is_rare("before", after[1])):
                    yield "just after", after
                elif len(before) == 2 and (before == phrase or self._is_rare("after", before[0])):
                    yield "first", before

    def _is_rare(self, side: str, word: str) -> bool:
        return ("value_neighbour", side, word) not in self._weights

    def span_weights(self, phrases: Collection[Words]) -> Manifest:
        roles, longest = self._roles, min(max(map(len, phrases), default=1), LONGEST_SPAN)
        # Each role's own column comes first. The columns that roles share stay empty.
        columns = len(sharing(roles))
        of_spans: dict[Feature, Floats] = {
            ("length", str(length)): np.full(len(roles), _UNLISTED)
            for length in range(1, longest + 1)
        }
        in_text = np.sum([self._of("value_in_list", *path) for path in _IN_TEXT], axis=0)
        for slot, usual in self._usual.items():
            own = np.array([role.slot == slot for role in roles])
            of_spans["listed", slot] = own * (_LISTED - _UNLISTED + in_text - in_text[usual])

        masks = {f"<{slot}>": ("ends a listed", slot) for slot in self._usual}
        by_channel: dict[Feature, Floats] = defaultdict(partial(np.zeros, (len(CHANNELS), columns)))
        for (name, *tokens), row in self._weights.items():
            if name == "value_neighbour":
                side, word = tokens
                channel = CHANNELS.index(_NEIGHBOUR_CHANNELS[side])
                by_channel[masks.get(word, ("word", word))][channel, : len(roles)] = row
        for where, pair in self._pairs_inside_values(phrases):
            by_channel["pair", " ".join(pair)][CHANNELS.index(where), : len(roles)] = _UNLISTED
        of_words = {path: rows.ravel() for path, rows in by_channel.items()}
        return {
            "roles": roles,
            "longest": longest,
            "known_words": [word for name, word in of_words if name == "word"],
            "classes": None,
            "of_words": stored_table(of_words, len(CHANNELS) * columns),
            "of_spans": stored_table(of_spans, columns),
        }

    def pooling_table(self, slots: Sequence[str]) -> Manifest:
        """The span model's belief counts in full, less what it would be without the neighbours."""
        ones = np.ones(len(self._roles))
        rows: dict[Feature, Floats] = {
            BELIEF: BELIEF_SCALE * ones,
            ("frame", "lacks its slot"): _NOT_HELD * ones,
            ("in context", "<e-13"): _RULED_OUT * ones,
            # Both formats take the square roots of these.
            ("in list", "posterior"): self._of("value_in_list", "posterior"),
            ("in network", "posterior"): self._of("value_in_network", "posterior"),
        }
        for step, posterior in _STEPS.items():
            for kind in "text", "nbest", "network":
                old = self._of("value_in_list", "at all") + self._of("value_in_list", kind, step)
                rows["in list", kind, step] = old - _idle_belief(posterior)
            for where, idle in ("listed", 0.0), ("alone", _idle_belief(0.0)):
                old = self._of("value_in_network", where, step)
                rows["in network", where, step] = (
                    old + self._of("value_in_network", "at all") - idle
                )
        for (name, *tokens), row in self._weights.items():
            if name in _RENAMED:
                new_name, factor = _RENAMED[name]
                rows[new_name, *tokens] = factor * row
        usual = [self._usual[slot] for slot in slots]
        return stored_table({path: row[usual] for path, row in rows.items()}, len(slots))
