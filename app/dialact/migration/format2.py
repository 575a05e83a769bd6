"""From artifact format 2, which release 0.2.0 wrote, to format 3."""

from dialact.migration.manifest import Manifest
from dialact.migration.negation import replace_negators
from dialact.migration.thresholds import to_certainty


def to_format3(manifest: Manifest) -> None:
    to_certainty(manifest)
    scorer = manifest.get("scorer")
    if scorer and scorer["kind"] == "mentions":
        replace_negators(manifest)
