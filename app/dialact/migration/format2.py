"""From artifact format 2, which release 0.2.0 wrote, to format 3."""

from dialact.migration.manifest import ArrayReader, Manifest
from dialact.migration.negation import speech_for
from dialact.migration.thresholds import to_certainty


def to_format3(manifest: Manifest, read_array: ArrayReader) -> None:
    to_certainty(manifest)
    scorer = manifest.get("scorer")
    if not scorer or scorer["kind"] != "mentions":
        return
    # Format 2 refused a value after one of these phrases. The models of speech do that now.
    slots = scorer["slot_lists"]
    negators = slots.pop("negators", None)
    slots.pop("prohibitions", None)
    if scorer.get("spans") and slots["language"] == "en":
        manifest["speech"] = speech_for(manifest, negators, read_array)
