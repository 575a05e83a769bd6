"""What all readers share: a file's text, its bad lines, and a turn made from a sentence."""

from pathlib import Path
from typing import NoReturn

from dialact.errors import DataError
from dialact.input.intake import turn_of
from dialact.input.request import Request, convert
from dialact.input.turn import Turn

_MOST_MISTAKES = 10


class Source:
    """A user's file. It gathers bad lines, so that one run shows several."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._mistakes: list[str] = []

    def read(self) -> str:
        try:
            text = self.path.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            self.fail(line, "this is not UTF-8; save the file as UTF-8")
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            self.fail(line, "there is a zero byte, as in UTF-16; save the file as UTF-8")
        return text

    def at(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def complain(self, line: int, message: object) -> None:
        """Note a bad line, which `check` will report."""
        if len(self._mistakes) == _MOST_MISTAKES:
            self.fail(line, f"{message}\nReading stopped there.")
        self._mistakes.append(f"{self.at(line)}: {message}")

    def fail(self, line: int, message: object) -> NoReturn:
        raise DataError("\n".join([*self._mistakes, f"{self.at(line)}: {message}"])) from None

    def check(self) -> None:
        if self._mistakes:
            raise DataError("\n".join(self._mistakes))


def turn_of_text(text: str) -> Turn:
    """The turn that the service would make of `text`, under the same limits."""
    return turn_of(convert({"text": text}, Request))


def group_of(turn: Turn) -> str:
    """Equal sentences share a fold, or held-out figures would flatter."""
    return " ".join(turn.words)
