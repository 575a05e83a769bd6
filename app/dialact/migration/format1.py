"""From artifact format 1, which release 0.1.0 wrote, to format 2."""

from dialact.migration.manifest import ArrayReader, Manifest


def to_format2(manifest: Manifest, read_array: ArrayReader) -> None:
    if _shows_training_turns(manifest):
        manifest["examples"] = []


def _shows_training_turns(manifest: Manifest) -> bool:
    """Format 1 filled in missing examples from its training turns, as bare, known words."""
    known = set(manifest.get("known_words", ()))
    return all(
        list(example) == ["text"] and known.issuperset(str(example["text"]).split())
        for example in manifest.get("examples", ())
    )
