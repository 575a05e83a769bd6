"""Reads frames files, in the Colorado (`FRAME:`) and Olympus (`FUNCTION:`) dialects."""

import re
from collections.abc import Container, Iterable

from dialact.rules.phoenix.grammar import Frame
from dialact.rules.phoenix.sources import Line

_HEADER = re.compile(r"(?:FRAME|FUNCTION):\s*(\S*)", re.IGNORECASE)
_SLOT = re.compile(r"\[([^\]\s]+)\]")


def read_frames(lines: Iterable[Line], nets: Container[str], warnings: list[str]) -> list[Frame]:
    """The frames of one file. Like the C parser, this passes over lines of any other kind."""
    frames = []
    opening: Line | None = None
    name = ""
    slots: list[str] = []
    for line in lines:
        text = line.text.lstrip()
        if header := _HEADER.match(text):
            if opening:
                raise line.error(f"missing ';' to close frame {name} before this line")
            if not header[1]:
                raise line.error("the frame needs a name, as in 'FRAME: inform'")
            opening, name, slots = line, header[1], []
        elif text.startswith("["):
            slot = _SLOT.match(text)
            if not slot:
                raise line.error("expected a net's name in brackets, such as [food]")
            if not opening:
                raise line.error(f"{slot[0]} is in no frame; put 'FRAME: name' above it")
            if slot[1] in nets:
                slots.append(slot[1])
            else:
                warnings.append(line.note(f"net {slot[0]} is not defined, so it never matches"))
            if text[slot.end() :].lstrip().startswith("["):
                warnings.append(line.note("only the first net on a line is read"))
        elif text.startswith(";") and opening:
            olympus = opening.text.lstrip().upper().startswith("FUNCTION")
            frames.append(Frame(name, tuple(slots), f"{opening.file}:{opening.number}", olympus))
            opening = None
        elif text.upper().startswith("NETS:") and _SLOT.search(text.partition("#")[0]):
            warnings.append(line.note("a net on the NETS: line is not read; give it its own line"))
    if opening:
        raise opening.error(f"missing ';' to close frame {name}")
    return frames
