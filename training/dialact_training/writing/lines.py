"""Finds the tagged sentences in a completion, among whatever else the model has put there."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from dialact_training.writing.endpoint import Completion
from dialact_training.writing.tasks import Task

# Some servers leave a model's reasoning in its reply, and some leave out the opening tag.
_REASONING_START, _REASONING_END = "<think>", "</think>"
_LIST_MARK = re.compile(r"(?:[-*\u2022]|\d{1,3}[.)])\s+")
# As in "story: ...", "**Story 3:** ..." and the heading "## Story (6 lines)".
_TAGGED = re.compile(
    r"[#*_`\s]*+(?P<word>[a-z]++(?:-[a-z]++)?) ?(?P<number>\d*+)\s*+(?:\([^()]*+\))?[*_`\s]*+"
    r"(?:$|[:\uff1a][*_`\s]*+(?P<sentence>.*))",
    re.IGNORECASE,
)
_QUOTES = '"\u201c\u201d\u201e\u00ab\u00bb`'
_ECHO_WORDS = 5  # in a row from a part's description: small models often repeat it
_MOST_EXCESS = 2  # times the lines that were asked for: a model that goes on is in a loop


class Line(NamedTuple):
    tag: str
    sentence: str  # with its markup, and as yet unchecked


def read_lines(task: Task, completion: Completion) -> list[Line]:
    counts: Counter[str] = Counter()
    lines = []
    for line in _tagged_lines(task, completion):
        counts[line.tag] += 1
        if counts[line.tag] <= _MOST_EXCESS * task.parts[line.tag].wanted:
            lines.append(line)
    return lines


def _tagged_lines(task: Task, completion: Completion) -> Iterator[Line]:
    """A line has its own tag, or is an item of a list that has a tag as its heading."""
    text = completion.text.rpartition(_REASONING_END)[2].partition(_REASONING_START)[0]
    if completion.cut_off:
        text = text.rpartition("\n")[0]
    heading = None
    for line in filter(None, map(str.strip, text.splitlines())):
        mark = _LIST_MARK.match(line)
        rest = line[mark.end() :] if mark else line
        match = _TAGGED.fullmatch(rest)
        if match and (tag := _tag(task, match)):
            sentence = _unquoted(match["sentence"] or "")
            if _runs(sentence) & _runs(task.parts[tag].description.partition("\n")[0]):
                sentence = ""  # a repeated instruction is at best a heading
            heading = None if sentence else tag
            if sentence:
                yield Line(tag, sentence)
        elif mark and heading and not rest.rstrip("*_").endswith(":"):
            yield Line(heading, _unquoted(rest))
        else:
            heading = None  # this may be a heading that we do not know, over some other kind


def _tag(task: Task, match: re.Match[str]) -> str | None:
    word = match["word"].lower().replace("-", "")
    return next((tag for tag in (word + match["number"], word) if tag in task.parts), None)


def _runs(text: str) -> set[tuple[str, ...]]:
    words = text.lower().split()
    return {tuple(words[at : at + _ECHO_WORDS]) for at in range(len(words) - _ECHO_WORDS + 1)}


def _unquoted(sentence: str) -> str:
    return sentence.strip().strip(_QUOTES).strip()
