"""Turns the manifest of an earlier artifact format into today's, one format at a time."""

from dialact.migration import format1, format2
from dialact.migration.manifest import ArrayReader, Manifest


def migrate(manifest: Manifest, read_array: ArrayReader) -> Manifest:
    """`format` stays as it was stored, since the model card reports it."""
    try:
        if manifest["format"] == 1:
            format1.to_format2(manifest, read_array)
        format2.to_format3(manifest)
    except (AttributeError, IndexError, TypeError) as error:
        raise ValueError(f"its manifest is malformed ({error})") from None
    return manifest
