"""The bodies that only the service has."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from dialact.input.request import Request
from dialact.result import ModelId, Result
from dialact.service.settings import MAX_BATCH_TURNS


class Batch(Struct, forbid_unknown_fields=True):
    turns: Annotated[list[Request], Meta(max_length=MAX_BATCH_TURNS)]


class BatchResult(Struct):
    """One result for each turn, in order."""

    results: list[Result]


class Status(Struct):
    status: Literal["ok"]


class ReloadRequest(Struct, frozen=True, forbid_unknown_fields=True):
    """Name a model or roll back. With neither, the current model's file is read again."""

    model: str | None = None
    rollback: bool = False


class Reloaded(Struct, frozen=True):
    old: ModelId
    new: ModelId
    acts_added: list[str]
    acts_removed: list[str]
