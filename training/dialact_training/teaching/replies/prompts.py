"""The prompts that made-up replies follow."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Sequence

from dialact.input.turn import Context
from dialact_training.data.dataset import Example

_OPEN_SHARE = 0.02  # of the answers to a prompt, which are new words if it asks for an open value

Prompt = frozenset[tuple[str, str | None]]  # a system act without its values


class Prompts:
    """Draws the context of a reply from those of the data."""

    def __init__(self, train: Sequence[Example], answers: set[str | None], chance: random.Random):
        self._chance = chance
        self._questions = [each.turn.context for each in train if each.act in answers]
        uses = Counter(word for each in train for word in each.turn.words)
        contexts: defaultdict[Prompt, list[Context]] = defaultdict(list)
        new_values: Counter[Prompt] = Counter()
        for each in train:
            prompt = frozenset((item.act, item.slot) for item in each.turn.context.system_act)
            contexts[prompt].append(each.turn.context)
            if any(item.value for item in each.items or ()):
                new_values[prompt] += all(uses[word] == 1 for word in each.turn.words)
        self._all = list(contexts.values())
        # After "who is calling?", words that nobody knows are the answer.
        self._closed = [
            found
            for prompt, found in contexts.items()
            if not prompt or new_values[prompt] < _OPEN_SHARE * len(found)
        ]

    def draw(self, *, unknown: bool) -> Context:
        """None for a quarter. Most others follow what the data answers with a yes or no."""
        luck, pools = self._chance.random(), self._closed if unknown else self._all
        if luck < 0.25 or not pools:
            return Context()
        if luck < 0.6 and self._questions:
            return self._chance.choice(self._questions)
        # Rare prompts get more than their share, since they have the least to go on.
        (pool,) = self._chance.choices(pools, [math.sqrt(len(each)) for each in pools])
        return self._chance.choice(pool)
