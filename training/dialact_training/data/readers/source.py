"""What all readers share: a file's text, its bad lines, and the names of its columns or keys."""

import io
import logging
import re
import unicodedata
from pathlib import Path
from typing import NoReturn

from dialact.errors import DataError

TEXT_NAMES = ("text", "utterance", "sentence", "query", "question", "phrase", "message", "example")
LABEL_NAMES = ("intent", "label", "category", "act", "class", "tag")
_MOST_MISTAKES = 10

log = logging.getLogger("dialact_training")


class NoColumnError(DataError):
    """A file lacks the column or key of its text or its labels."""


class Source:
    """A user's file. It gathers bad lines, so that one run shows several."""

    def __init__(self, path: Path, content: bytes | None = None) -> None:
        """`content` is given for a file in an archive."""
        self.path = path
        self._content = content
        self._mistakes: list[str] = []

    def read(self) -> str:
        content = self.path.read_bytes() if self._content is None else self._content
        if content.startswith(b"PK\3\4"):
            raise DataError(f"{self.path} is a workbook or a ZIP file under another name")
        try:
            text = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig").read()
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            self.fail(line, "this is not UTF-8; save the file as UTF-8")
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            self.fail(line, "there is a zero byte, as in UTF-16; save the file as UTF-8")
        return text

    def at(self, line: int) -> str:
        return f"{self.path}, line {line}"

    def note(self, line: int, message: object) -> None:
        """Tell the user of something that does not stop the reading."""
        log.warning("%s: %s", self.at(line), message)

    def complain(self, line: int, message: object) -> None:
        """Record a bad line, which `check` will report."""
        if (mistake := f"{self.at(line)}: {message}") in self._mistakes:
            return
        if len(self._mistakes) == _MOST_MISTAKES:
            self.fail(line, f"{message}\nReading stopped there.")
        self._mistakes.append(mistake)

    def fail(self, line: int, message: object) -> NoReturn:
        raise DataError("\n".join([*self._mistakes, f"{self.at(line)}: {message}"])) from None

    def check(self) -> None:
        if self._mistakes:
            raise DataError("\n".join(self._mistakes))


def tidy(name: str) -> str:
    return " ".join(unicodedata.normalize("NFC", name).split())


def name_key(name: str) -> str:
    """What stays of a column's or a key's name however it is typed."""
    return re.sub(r"[\s_*:\ufeff-]+", "", tidy(name).casefold())


def is_typo(key: str, name: str) -> bool:
    """Whether at most one letter added, dropped, changed or moved makes `key` of `name`."""

    def shortened(word: str) -> set[str]:
        return {word, *(word[:cut] + word[cut + 1 :] for cut in range(len(word)))}

    key, name = name_key(key), name_key(name)
    return abs(len(key) - len(name)) <= 1 and not shortened(key).isdisjoint(shortened(name))
