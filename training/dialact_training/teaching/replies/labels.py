"""How the replies pack gives way to a bot's own labels."""

import re
from collections import Counter
from collections.abc import Sequence

from dialact.input.tokens import Words
from dialact.polarity import Polarity, Role
from dialact_training.data.dataset import Example
from dialact_training.teaching.replies.pack import RepliesPack, read_roles

_MATCHING_SHARE = 1 / 3  # of a label's sentences, which must be of one kind for it to be that kind
_MARKING_SHARE = 0.7  # of a word's uses, which one act must have for the word to mark it
_NOISE_SHARE = 0.005  # of a label's turns, under which a word may be a recogniser's error

Heard = dict[Words, Counter[str]]  # how the data labels each sentence, without its fillers


def _plain(name: str) -> str:
    """What stays of "ThankYou", "thank_you" and "smalltalk/thank-you"."""
    return re.sub(r"[\W_]", "", re.split(r"[./]", name)[-1]).lower()


def labels_of_kinds(
    pack: RepliesPack,
    drawn: Sequence[Example],
    heard: Heard,
    train: Sequence[Example],
) -> dict[str, str]:
    """Each kind's label. A kind is left out if the data reads most of its replies otherwise."""
    sizes = Counter(example.act for example in train)
    valued = Counter(e.act for e in train if any(item.value for item in e.items or ()))
    # A `deny` that mostly names a value is not a plain no.
    by_name = {_plain(act): act for act in sorted(sizes) if 2 * valued[act] <= sizes[act]}
    matches: dict[str, Counter[str]] = {name: Counter() for name in pack.kinds}
    for name, core in dict.fromkeys((reply.act, pack.core(reply.turn.words)) for reply in drawn):
        if core and core in heard:
            matches[name] += heard[core]

    label_of = {}
    for name, kind in pack.kinds.items():
        names = [_plain(each) for each in (name, *kind.names)] if kind.names else []
        named = [by_name[each] for each in names if each in by_name]
        alike = [
            act
            for act, count in matches[name].most_common()
            if count >= max(2, _MATCHING_SHARE * sizes[act])
            and count == max(found[act] for found in matches.values())
            and 2 * valued[act] <= sizes[act]
        ]
        label = next(iter([*named, *alike]), kind.act)
        others = matches[name].total() - matches[name][label]
        if not (kind.yields and others > max(2, matches[name][label])):
            label_of[name] = label
    return label_of


def marking_words(examples: Sequence[Example]) -> set[str]:
    """The words that belong mostly to one act, such as "cancel" or "weather"."""
    uses = Counter((word, each.act) for each in examples for word in set(each.turn.words))
    totals = Counter(word for each in examples for word in set(each.turn.words))
    sizes = Counter(each.act for each in examples)
    return {
        word
        for (word, act), count in uses.items()
        if count >= max(_MARKING_SHARE * totals[word], _NOISE_SHARE * sizes[act])
    }


def polarity_for(yes: str, no: str, heard: Heard) -> Polarity:
    """The pack's check, with each sentence that the data calls a yes or a no and it would not."""
    general = Polarity(yes, no, read_roles())
    sizes = {act: sum(acts[act] for acts in heard.values()) for act in (yes, no)}
    roles = dict(general.roles)
    role: Role
    for act, answer, role in ((yes, "yes", "good"), (no, "no", "bad")):
        for words, acts in heard.items():
            common = 2 * acts[act] > acts.total() and acts[act] >= _NOISE_SHARE * sizes[act]
            # Sentences with numbers stay out of the artifact.
            if common and "".join(words).isalpha() and general.read(words) != answer:
                roles[" ".join(words)] = role
    return Polarity(yes, no, roles)
