"""Gives a model that was trained without the models of speech what it needs to read negation.

Such a model learned fillers, replies and wordings such as "I don't need it" from its own examples,
which are gone. So it still reads a turn whole, unless a negating word comes before a wanted value.
"""

from msgspec import convert, to_builtins
from msgspec.structs import replace

from dialact.acceptance.certainty import DECISIVE, Term
from dialact.acts import DENY
from dialact.migration.manifest import Manifest
from dialact.slots.roles import Role
from dialact.speech.cues import FIRST, Cues
from dialact.speech.shipped import load_speech

# The signs that the tagger found no negated clause to account for the negating word.
_UNEXPLAINED = ("negator", "no request")


def replace_negators(manifest: Manifest) -> None:
    """Format 2 refused a value after any of a list of phrases. The speech now does that."""
    scorer = manifest["scorer"]
    slots = scorer["slot_lists"]
    phrases = slots.pop("negators", None)
    slots.pop("prohibitions", None)
    if not scorer.get("spans") or slots["language"] != "en":
        return
    shipped = load_speech("en")
    words = shipped.negation.openers - {"no"}  # which the model reads as a reply of its own
    # The model's own labels outrank the speech. Format 2's list left out the phrases that they had
    # before wanted values. Format 1 had no list: if a model knows a word but denies no values, the
    # word is part of some request, as in "I don't want the bagel" for `remove`.
    if phrases is not None:
        words &= set(" ".join(phrases).split())
    elif all(role.act != DENY for role in convert(scorer["spans"]["roles"], list[Role])):
        words -= set(manifest.get("known_words", ()))
    manifest["speech"] = replace(
        shipped,
        fluency=replace(shipped.fluency, fillers=frozenset()),
        cues=Cues({name: 1.0 for word in sorted(words) for name in (word, FIRST + word)}),
        guards_only_values=True,
        background_share=1.0,
    )
    terms = [Term(sign, right=-2 * DECISIVE) for sign in _UNEXPLAINED]
    manifest["certainty"]["terms"] += to_builtins(terms)
