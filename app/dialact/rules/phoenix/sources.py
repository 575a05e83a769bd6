"""Finds a grammar's files, and turns them into numbered lines."""

import posixpath
import re
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from dialact.errors import GrammarError

FUNCTION_WORDS = "function_words"
PRIORITIES = "NET_PRIORITIES"
CLASS_TOKEN = re.compile(r"%+\[([^\]\s]+)\]%+")
MAX_LINES = 1_000_000

_FRAMES_FILES = ("frames", "forms", "frames.txt", "forms.txt")


class Line(NamedTuple):
    """A line of a grammar's file, without trailing space."""

    file: str
    number: int
    text: str

    def note(self, message: str) -> str:
        return f"{self.file}:{self.number}: {message}"

    def error(self, message: str) -> GrammarError:
        return GrammarError(self.note(message))


def read_sources(folder: Path) -> dict[str, str]:
    """The text of every file that the grammar in `folder` needs, by relative name."""
    try:
        names = [path.name for path in folder.iterdir() if path.is_file()]
        pending = [*frames_files(names), *net_files(names)]
        pending += [name for name in (FUNCTION_WORDS, PRIORITIES) if name in names]
        sources: dict[str, str] = {}
        while pending:
            name = pending.pop()
            if name not in sources:
                # Old grammars have Latin-1 in comments. `lines_of` refuses it anywhere else.
                sources[name] = (folder / name).read_text("utf-8-sig", errors="replace")
                pending += _files_named(name, sources[name], folder)
    except OSError as error:
        raise GrammarError(f"{error.filename}: {error.strerror}") from error
    return dict(sorted(sources.items()))


def _files_named(name: str, text: str, folder: Path) -> Iterator[str]:
    """The includes and class files that exist. The reader reports the missing ones."""
    for line in lines_of(name, text):
        if included := included_file(line):
            wanted = [included]
        else:
            wanted = [class_file(found) for found in CLASS_TOKEN.findall(line.text)]
        for file in wanted:
            path = folder / file
            if not path.is_file():
                continue
            if not path.resolve().is_relative_to(folder.resolve()):
                raise line.error(f"{file} is outside the grammar's folder; copy it in")
            yield file


def frames_files(names: Collection[str]) -> list[str]:
    """The one frames file or, in a Logios source folder, all the parts of it."""
    whole = [name for name in _FRAMES_FILES if name in names]
    return whole[:1] or _ending_in(".forms", names)


def net_files(names: Collection[str]) -> list[str]:
    return _ending_in(".gra", names)


def _ending_in(suffix: str, names: Collection[str]) -> list[str]:
    visible = (name for name in names if "/" not in name and not name.startswith("."))
    return sorted(name for name in visible if name.lower().endswith(suffix))


def class_file(name: str) -> str:
    return f"{name}.class"


def included_file(line: Line) -> str | None:
    """The file that an `#include` line names, or None for any other line."""
    if not line.text.startswith("#incl"):
        return None
    fields = line.text.split()
    if len(fields) < 2:
        raise line.error("#include needs the name of a file")
    name = posixpath.normpath(fields[1].replace("\\", "/"))
    if name.startswith(("/", "../")):
        raise line.error(f"{name} is outside the grammar's folder; copy it in")
    return name


def lines_of(name: str, text: str) -> Iterator[Line]:
    """The lines that are neither blank nor comments."""
    for number, raw in enumerate(text.split("\n"), 1):
        content = raw.rstrip()
        if not content or (content[0] == "#" and not content.startswith("#incl")):
            continue
        line = Line(name, number, content)
        if "\0" in content or ("\ufffd" in content and "\ufffd" in content.partition("#")[0]):
            raise line.error("this is not UTF-8 text; save the file as UTF-8")
        yield line


def expanded_lines(name: str, sources: Mapping[str, str]) -> Iterator[Line]:
    """The lines of a file, with each `#include` replaced by the lines of its file."""
    open_files = {name: lines_of(name, sources[name])}
    lines_read = 0
    while open_files:
        line = next(next(reversed(open_files.values())), None)
        if line is None:
            open_files.popitem()
        elif (included := included_file(line)) is None:
            yield line
        elif included in open_files:
            raise line.error(f"include cycle: {' -> '.join([*open_files, included])}")
        elif included not in sources:
            raise line.error(f"cannot find the included file {included}")
        else:
            lines_read += sources[included].count("\n") + 1
            if lines_read > MAX_LINES:
                raise line.error(f"the includes come to more than {MAX_LINES:,} lines")
            open_files[included] = lines_of(included, sources[included])
