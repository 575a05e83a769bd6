"""Dialogue acts, slots and values from speech recogniser output."""

from dialact.acts import Item
from dialact.classifier import Classifier
from dialact.errors import (
    DataError,
    DialactError,
    GrammarError,
    ModelError,
    TooLargeError,
    TurnError,
)
from dialact.result import ModelCard, Result
from dialact.slots.typed import resolve

__all__ = [
    "Classifier",
    "DataError",
    "DialactError",
    "GrammarError",
    "Item",
    "ModelCard",
    "ModelError",
    "Result",
    "TooLargeError",
    "TurnError",
    "resolve",
]
