"""A hidden file beside the output, with the model's replies and the output's checksum."""

import hashlib
from pathlib import Path

import msgspec
from msgspec import Struct

from dialact.errors import DataError
from dialact.files import write_file
from dialact_training.writing.endpoint import Completion


class _Stored(Struct):
    completions: dict[str, Completion] = {}  # by the checksum of their request
    output: str | None = None  # the checksum of the file as it was written


def _checksum(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


class Journal:
    def __init__(self, output: Path) -> None:
        self._output = output
        self.path = output.with_name(f".{output.name}.replies")
        try:
            self._stored = msgspec.json.decode(self.path.read_bytes(), type=_Stored)
        except FileNotFoundError:
            self._stored = _Stored()
        except (msgspec.DecodeError, UnicodeError):
            raise DataError(f"{self.path} is damaged; remove it to start afresh") from None

    def completion(self, request: tuple[str, ...]) -> Completion | None:
        return self._stored.completions.get(_checksum(msgspec.json.encode(request)))

    def keep(self, request: tuple[str, ...], completion: Completion) -> None:
        self._stored.completions[_checksum(msgspec.json.encode(request))] = completion
        self._save()

    def check_output_is_unedited(self) -> None:
        content = self._output.read_bytes() if self._output.is_file() else b""
        if content and _checksum(content) != self._stored.output:
            raise DataError(
                f"{self._output} was edited, or is not from this command, so it is left as it is; "
                "rename it, or choose another output"
            )

    def note_output(self) -> None:
        self._stored.output = _checksum(self._output.read_bytes())
        self._save()

    def _save(self) -> None:
        write_file(self.path, msgspec.json.encode(self._stored), private=True)
