"""From artifact format 1, which release 0.1.0 wrote, to format 2.

Models of acts alone are stored alike in both. A `readings` model becomes a `mentions` model: its
shapes are frames that hold their roles, and its open items are those roles.
"""

from collections.abc import Sequence

from dialact.acts import Item
from dialact.input.tokens import plain_words, words_of
from dialact.migration.format1_values import ValueWeights
from dialact.migration.manifest import ArrayReader, Manifest
from dialact.migration.tables import read_table
from dialact.slots.roles import Role
from dialact.speech.shipped import load_speech


def to_format2(manifest: Manifest, read_array: ArrayReader) -> None:
    if _shows_training_turns(manifest):
        manifest["examples"] = []
    scorer = manifest.get("scorer")
    if scorer and scorer["kind"] == "readings":
        manifest["scorer"] = _mention_scorer(scorer, manifest.get("known_words", ()), read_array)


def _shows_training_turns(manifest: Manifest) -> bool:
    """Format 1 filled in missing examples from its training turns, as bare, known words."""
    known = set(manifest.get("known_words", ()))
    return all(
        list(example) == ["text"] and known.issuperset(str(example["text"]).split())
        for example in manifest.get("examples", ())
    )


def _mention_scorer(old: Manifest, known_words: Sequence[str], read_array: ArrayReader) -> Manifest:
    inventory = old["inventory"]
    # A shape's parts were numbered through the open items, the fixed items and the acts.
    roles = [Role(item["slot"], item["act"]) for item in inventory["open_items"]]
    fixed = [Item(**item) for item in inventory["fixed_items"]]
    part_names = [*(role.name for role in roles), *map(str, fixed), *inventory["acts"]]
    shapes = [(act, *items) for *items, act in inventory["shapes"]]
    values = [(slot, value, _phrases(value, *synonyms)) for slot, value, synonyms in old["values"]]
    phrases = dict.fromkeys(tuple(way.split()) for _, _, ways in values for way in ways)
    kinds = {slot: "list" for slot, _, _ in values}
    scorer = {
        "kind": "mentions",
        "acts": old["acts"],
        "framer": {
            "kind": "frames",
            "acts": [" ".join([part_names[part] for part in shape]) for shape in shapes],
            "features": old["features"],
            "weights": old["part_weights"],
            "part_names": part_names,
            "parts": shapes,
            "bias": old["shape_bias"],
            "scales": old["scales"],
        },
        "frames": [
            {
                "act": part_names[act],
                "items": [fixed[part - len(roles)] for part in items if part >= len(roles)],
                "holds": [roles[part] for part in items if part < len(roles)],
            }
            for act, *items in shapes
        ],
        "slot_lists": {
            "kinds": kinds,
            "values": values,
            "language": _language(set(known_words).difference(*phrases)),
        },
    }
    if roles:
        # Shapes were stored commonest first, which is the order that roles must have.
        held = dict.fromkeys(part for shape in shapes for part in shape if part < len(roles))
        table = read_table(old["value_weights"], read_array)
        weights = ValueWeights(table, {roles[part]: part for part in held})
        scorer["spans"] = weights.span_weights(phrases)
        scorer["hearing"] = weights.pooling_table(list(kinds))
    return scorer


def _phrases(*ways: str) -> list[str]:
    """Format 1 cut words at symbols, so both "7:30" and "7 30" were ways to say the value 7:30."""
    whole = [" ".join(words_of(way)) for way in ways]
    cut = [" ".join(plain_words(phrase)) for phrase in whole]
    return [phrase for phrase in dict.fromkeys((*whole, *cut)) if phrase]


def _language(ordinary_words: set[str]) -> str:
    """Format 1 stored none. A model is taken for English if most of its words are."""
    words = set(filter(str.isalpha, ordinary_words))
    english = words.intersection(load_speech("en").tagger.words)
    return "en" if 2 * len(english) > len(words) else "und"
