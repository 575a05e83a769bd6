"""Gives each kind of everyday reply a bot's own label, and its own ways of saying yes and no."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from dialact.acts import NULL
from dialact.input.tokens import Words, words_of
from dialact.input.turn import Hypothesis
from dialact.speech import Speech
from dialact.speech.clauses import REPLIES, Mark
from dialact.speech.polarity import Polarity, Role
from dialact.speech.shipped import SHIPPED, read_table
from dialact_training.data.dataset import Example
from dialact_training.toml import read_toml

REPLIES_LANGUAGE = "en"

_LONGEST_REPLY = 8  # words
_MOST_TAGGED = 2_000  # sentences, the commonest first
_MATCHING_SHARE = 1 / 3  # of a label's sentences, which must be of one kind for it to be that kind
_NOISE_SHARE = 0.005  # of a label's turns, under which a word may be a recogniser's error

Labels = dict[Words, Counter[str]]  # how the data labels each sentence


def _plain(name: str) -> str:
    """What stays of "ThankYou", "thank_you" and "smalltalk/thank-you"."""
    return re.sub(r"[\W_]", "", re.split(r"[./]", name)[-1]).lower()


def _labels_by_sentence(examples: Sequence[Example]) -> Labels:
    labels: Labels = defaultdict(Counter)
    for example in examples:
        labels[example.turn.words][example.act] += 1
    return labels


def _labels_by_kind(examples: Sequence[Example], speech: Speech) -> dict[str, Counter[str]]:
    """How the data labels the sentences that the tagger takes for each kind of reply."""
    labels = _labels_by_sentence(examples)
    short = [words for words in labels if 0 < len(words) <= _LONGEST_REPLY]
    found: dict[str, Counter[str]] = {kind.name.lower(): Counter() for kind in REPLIES}
    for words in sorted(short, key=lambda words: -labels[words].total())[:_MOST_TAGGED]:
        kinds = {c.function for c in speech.tagger.clauses(Hypothesis(words, 1.0), Mark.NO_PROMPT)}
        if len(kinds) == 1 and (kind := kinds.pop()) in REPLIES:
            found[kind.name.lower()] += labels[words]
    return found


def reply_labels(examples: Sequence[Example], speech: Speech) -> dict[str, str]:
    """Each kind's act. A kind that the data mostly reads otherwise is left to the bot's model."""
    sizes = Counter(example.act for example in examples)
    valued = Counter(e.act for e in examples if any(item.value for item in e.items or ()))
    # A `deny` that mostly names a value is not a plain no.
    plain = [act for act in sorted(sizes) if 2 * valued[act] <= sizes[act] and act != NULL]
    by_name, matches = {_plain(act): act for act in plain}, _labels_by_kind(examples, speech)
    label_of = {}
    for kind, names in read_table(REPLIES_LANGUAGE)["replies"].items():
        named = [by_name[name] for name in map(_plain, names) if name in by_name]
        alike = [
            act
            for act, count in matches[kind].most_common()
            if act in plain
            and count >= max(2, _MATCHING_SHARE * sizes[act])
            and count == max(found[act] for found in matches.values())
        ]
        label = next(iter([*named, *alike]), names[0])
        others = matches[kind].total() - matches[kind][label]
        if label != NULL or others <= max(2, matches[kind][label]):
            label_of[kind] = label
    return label_of


def read_roles() -> dict[str, Role]:
    listed = read_toml(SHIPPED / f"{REPLIES_LANGUAGE}-polarity.toml", dict[Role, str])
    return {" ".join(words_of(p)): role for role, text in listed.items() for p in text.split(",")}


def fit_polarity(yes: str, no: str, examples: Sequence[Example]) -> Polarity:
    """The shipped check, with each sentence that the data calls a yes or a no and it would not."""
    general, labels = Polarity(yes, no, read_roles()), _labels_by_sentence(examples)
    roles, sizes = dict(general.roles), Counter(example.act for example in examples)
    role: Role
    for act, answer, role in ((yes, "yes", "good"), (no, "no", "bad")):
        for words, acts in labels.items():
            common = 2 * acts[act] > acts.total() and acts[act] >= _NOISE_SHARE * sizes[act]
            # Sentences with numbers stay out of the artifact.
            if common and "".join(words).isalpha() and general.read(words) != answer:
                roles[" ".join(words)] = role
    return Polarity(yes, no, roles)
