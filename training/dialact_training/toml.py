"""Reads recipes, ontologies and packs."""

import tomllib
from pathlib import Path
from typing import TypeVar

import msgspec

from dialact.errors import DataError

T = TypeVar("T")


def read_toml(path: Path, shape: type[T]) -> T:
    try:
        return msgspec.convert(tomllib.loads(path.read_text(encoding="utf-8-sig")), shape)
    except (OSError, ValueError, msgspec.ValidationError) as error:
        raise DataError(f"{path}: {error}") from None
