"""The prompts that made-up replies follow."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence

from dialact.input.turn import Context
from dialact_training.data.dataset import Example

_OPEN_SHARE = 0.02  # of the answers to a prompt, which are new words if it asks for an open value
_OPEN_WEIGHT = 0.2  # so that most turns after such a prompt are still its answers

Prompt = frozenset[tuple[str, str | None]]  # a system act without its values


class Prompts:
    """Draws the context of a reply from those of the data."""

    def __init__(
        self,
        train: Sequence[Example],
        answers: Collection[str],
        text_slots: Collection[str],
        chance: random.Random,
    ) -> None:
        """`answers` are the acts for yes and no."""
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

        def is_open(prompt: Prompt) -> bool:
            """After "who is calling?", words that nobody knows are the answer."""
            asked = any(act == "request" and slot in text_slots for act, slot in prompt)
            return asked or bool(
                prompt and new_values[prompt] >= _OPEN_SHARE * len(contexts[prompt])
            )

        self._pools = [(found, is_open(prompt)) for prompt, found in contexts.items()]

    def draw(self, *, unknown: bool) -> Context:
        """None for nearly half. Many others follow what the data answers with a yes or no."""
        luck = self._chance.random()
        if luck < 0.3 and self._questions:
            return self._chance.choice(self._questions)
        # Rare prompts get more than their share, since they have the least to go on.
        open_weight = 0 if unknown else _OPEN_WEIGHT
        weights = [
            math.sqrt(len(p)) * (open_weight if is_open else 1) for p, is_open in self._pools
        ]
        if luck > 0.55 or not any(weights):
            return Context()
        ((pool, _),) = self._chance.choices(self._pools, weights)
        return self._chance.choice(pool)
