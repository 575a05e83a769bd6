"""The service's options and limits."""

from pathlib import Path

from msgspec import Struct

MAX_BODY_BYTES = 4 * 2**20
# Decoding cannot be interrupted, and takes time for each value: most where the shape is free.
MAX_JSON_VALUES = 300_000
MAX_RECOGNISER_VALUES = 50_000
MAX_BATCH_TURNS = 1_000
MAX_BATCH_CHARACTERS = 2_000_000  # after normalising, which can make 18 of one
MAX_HELD_BYTES = 64 * 2**20  # of all the bodies that one worker holds at once
BODY_SECONDS = 5
SHUTDOWN_SECONDS = 20


class Settings(Struct, frozen=True, kw_only=True):
    model: str
    model_dir: Path | None
    host: str
    port: int
    threshold: float | None
    workers: int
    watch: bool
    drain: int
    access_log: bool
    cors: tuple[str, ...]  # origins, as browsers send them
    root_path: str  # empty, or with a slash at its start and none at its end
    record: Path | None
    record_bytes: int
