"""Reads a grammar from the text of its files."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from dialact.errors import GrammarError
from dialact.rules.phoenix import sources as files
from dialact.rules.phoenix.frames import read_frames
from dialact.rules.phoenix.grammar import Grammar, Pattern, Token
from dialact.rules.phoenix.sources import Line

_NET_NAME = re.compile(r"\[([^\]\s]+)\]")
_HEADER_WITH_PATTERN = re.compile(r"[^\s(]+\s*\(")


class _Block(NamedTuple):
    """The header of a net or macro, and the pattern lines below it."""

    name: str
    header: Line
    lines: list[Line]


def read_grammar(sources: Mapping[str, str]) -> Grammar:
    """Check and read a grammar, given its files' texts by name, as from `read_sources`."""
    frames_files, net_files = files.frames_files(sources), files.net_files(sources)
    if not frames_files:
        raise GrammarError("the grammar has no frames file: 'frames', 'forms' or NAME.forms")
    if not net_files:
        raise GrammarError("the grammar has no .gra file")
    warnings: list[str] = []
    blocks = _collect_nets(net_files, sources, warnings)
    resolver = _Resolver(blocks, sources, warnings)
    nets = {name: resolver.read_net(name) for name in blocks}
    frames = [
        frame
        for name in frames_files
        for frame in read_frames(files.lines_of(name, sources[name]), nets, warnings)
    ]
    if not frames:
        raise GrammarError(f"{frames_files[0]}:1: no frame; start one with 'FRAME: name'")
    if not any(frame.slots for frame in frames):
        raise GrammarError(f"{frames[0].place}: no frame lists a net that a .gra file defines")
    return Grammar(
        frames=tuple(frames),
        nets=nets,
        macros=resolver.macros,
        function_words=frozenset(sources.get(files.FUNCTION_WORDS, "").split()),
        priorities=_read_priorities(sources.get(files.PRIORITIES, "")),
        warnings=tuple(dict.fromkeys(warnings)),
    )


def _collect_nets(
    names: list[str], sources: Mapping[str, str], warnings: list[str]
) -> dict[str, list[_Block]]:
    """Each net's own block, followed by those of its macros."""
    lines = {name: list(files.expanded_lines(name, sources)) for name in names}
    included = {line.file for name in names for line in lines[name] if line.file != name}
    nets: dict[str, list[_Block]] = {}
    for name in (name for name in names if name not in included):
        for blocks in _split_nets(lines[name], warnings):
            net = blocks[0]
            earlier = nets.setdefault(net.name, blocks)
            # Phoenix's build script leaves a copy of every net in TASK.gra.
            if earlier is not blocks and _content(earlier) != _content(blocks):
                file, number, _ = earlier[0].header
                raise net.header.error(f"net [{net.name}] is already defined at {file}:{number}")
    return nets


def _content(blocks: list[_Block]) -> list[list[str]]:
    return [[block.name, *(line.text for line in block.lines)] for block in blocks]


def _split_nets(lines: Iterable[Line], warnings: list[str]) -> Iterator[list[_Block]]:
    """Group lines by their first character, which decides what a line is."""
    blocks: list[_Block] = []
    for line in lines:
        first = line.text[0]
        if not first.isspace() and _HEADER_WITH_PATTERN.match(line.text):
            warnings.append(line.note("a pattern beside a name is not read; give it its own line"))
        if first == "[":
            header = _NET_NAME.match(line.text)
            if not header:
                raise line.error("expected a net's name in brackets, such as [food]")
            if blocks:
                raise line.error(f"missing ';' to close net [{blocks[0].name}] before {header[0]}")
            blocks = [_Block(header[1], line, [])]
        elif first == ";":
            if blocks:
                yield blocks
            blocks = []
        elif not first.isspace() and not first.isupper():
            raise line.error("expected [net], MACRO or ';'; a pattern must be indented")
        elif not blocks:
            if not line.text.lstrip().startswith("#"):
                warnings.append(line.note("this line is in no net, so it is not read"))
        elif first.isspace():
            blocks[-1].lines.append(line)
        else:
            blocks.append(_Block(line.text.split()[0], line, []))
    if blocks:
        raise blocks[0].header.error(f"missing ';' to close net [{blocks[0].name}]")


class _Resolver:
    """Turns lines into patterns, and finds what each name in them stands for."""

    def __init__(
        self, nets: Mapping[str, list[_Block]], sources: Mapping[str, str], warnings: list[str]
    ) -> None:
        self.macros: dict[str, tuple[Pattern, ...]] = {}
        self._nets = nets
        self._sources = sources
        self._warnings = warnings
        # For the net being read: where each macro is defined, and the definitions in use.
        self._definitions: dict[str, list[int]] = {}
        self._used: set[int] = set()

    def read_net(self, net: str) -> tuple[Pattern, ...]:
        """A net's patterns. The macros that they use are added to `macros`."""
        blocks = self._nets[net]
        self._definitions, self._used = {}, set()
        for index, block in enumerate(blocks[1:], 1):
            self._definitions.setdefault(block.name, []).append(index)
        patterns = self._patterns(blocks[0].lines, net, 0)
        # A use lies above its definition, so one pass down finds every macro in use. The rest
        # are not read: to the C parser their words are unknown, which changes parses.
        for index, block in enumerate(blocks):
            if index in self._used:
                own = self._patterns(block.lines, net, index)
                later = self._macro(block.name, net, index)
                self.macros[_macro_key(net, index)] = (
                    (*own, (Token("macro", later),)) if later else own
                )
        return patterns

    def _macro(self, name: str, net: str, index: int) -> str | None:
        """The key of the first definition of a macro below block `index`."""
        definitions = self._definitions.get(name, [])
        rank = bisect_right(definitions, index)
        if rank == len(definitions):
            return None
        self._used.add(definitions[rank])
        return _macro_key(net, definitions[rank])

    def _patterns(self, lines: Iterable[Line], net: str, index: int) -> tuple[Pattern, ...]:
        patterns = (
            tuple([self._token(text, line, net, index) for text in self._fields(line)])
            for line in lines
        )
        return tuple(filter(None, patterns))

    def _fields(self, line: Line) -> list[str]:
        before, _, rest = line.text.partition("(")
        body, closed, after = rest.partition(")")
        if not closed:
            if before.lstrip().startswith("#"):
                return []
            if before.strip() == ";":
                raise line.error("the ';' that closes a net must start its line")
            raise line.error("expected a pattern in parentheses, such as (thai *food)")
        if before.strip():
            self._warnings.append(line.note("text before '(' is ignored; the pattern is read"))
        if "(" in body or (after and "(" in after.partition("#")[0]):
            self._warnings.append(line.note("a pattern has no groups and ends at the first ')'"))
        return body.split()

    def _token(self, text: str, line: Line, net: str, index: int) -> Token:
        name = text.lstrip("*+")
        operators = text[: len(text) - len(name)]
        flags = "*" in operators, "+" in operators
        if not name:
            self._warnings.append(line.note(f"'{text}' must be joined to the token after it"))
            return Token("word", text, *flags)
        if name[0] == "[":
            if name[-1] != "]" or name[1:-1] not in self._nets:
                raise line.error(f"net {name} is not defined")
            return Token("net", name[1:-1], *flags)
        if name[0].isupper():
            key = self._macro(name, net, index)
            if key is None:
                advice = "define it below its use, or write a word in lower case"
                self._warnings.append(line.note(f"macro {name} never matches: {advice}"))
                key = " undefined"
                self.macros[key] = ()
            return Token("macro", key, *flags)
        if name[0] == "%" and (found := files.CLASS_TOKEN.fullmatch(name)):
            return Token("macro", self._class(files.class_file(found[1]), line, net), *flags)
        return Token("word", name, *flags)

    def _class(self, file: str, line: Line, net: str) -> str:
        """The key of a macro that holds the patterns of a Logios class file."""
        key = f" {file}"
        if line.file.endswith(".class"):
            raise line.error("a class file cannot use another class")
        if file not in self._sources:
            raise line.error(f"cannot find the class file {file}")
        if key not in self.macros:
            lines = files.lines_of(file, self._sources[file])
            self.macros[key] = self._patterns(lines, net, len(self._nets[net]))
        return key


def _macro_key(net: str, index: int) -> str:
    # No net's name has a space, so nets and macros can share a table.
    return f"{net} {index}"


def _read_priorities(text: str) -> dict[str, int]:
    priorities = {}
    for line in files.lines_of(files.PRIORITIES, text):
        found = re.fullmatch(r"\s*\[?([^\]\s]+)\]?\s+(\d{1,3})", line.text)
        if not found:
            raise line.error("expected a net's name and a number below 1000")
        priorities[found[1]] = int(found[2])
    return priorities
