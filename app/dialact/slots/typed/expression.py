"""A user's regular expression, made safe to run and forgiving of the separators in a code."""

import re
from typing import Any

_MOST_CHARACTERS = 2_000
_MOST_INSTRUCTIONS = 10_000
_MOST_SEPARATORS = 24  # that can be filled in
# Work is counted in RE2's steps: at most a text's characters times the pattern's instructions.
_CALL = 2_000  # what a call costs besides
ATOM = re.compile(
    r"(\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?P?<\w+>|\(\?[a-zA-Z-]*[:)]|.)"
    r"((?:[?*+]|\{[0-9,]+\})\??)?",
    re.DOTALL,
)
_SEPARATOR = re.compile(r"\\?[ _/#-]|\\s|\\[()+]|\[(?=.*(?:[ -]|\\s))(?:\\?[ ._/-]|\\s)+\]")
SEPARATORS = "- _/#()+"
_UNSUPPORTED = re.compile(r"\(\?<?[=!]|\\[1-9]|\(\?P=")
_GAP = "dialact_gap"


def _compile(pattern: str, *, case_sensitive: bool = False) -> Any:
    import re2  # its time is linear in the text, whatever the pattern

    options = re2.Options()
    options.case_sensitive, options.log_errors = case_sensitive, False
    options.never_capture = True  # but for named groups
    try:
        return re2.compile(pattern, options)
    except re2.error as error:
        cause = error.args[0]
        cause = cause.decode(errors="replace") if isinstance(cause, bytes) else cause
        if _UNSUPPORTED.search(pattern):
            cause = "look-ahead, look-behind and back-references are not supported"
        raise ValueError(f"the pattern {pattern!r} cannot be used: {cause}") from None


class Expression:
    """Speech has no hyphens or spaces, so those that the pattern demands are filled in."""

    def __init__(self, pattern: str) -> None:
        if not 0 < len(pattern) <= _MOST_CHARACTERS:
            raise ValueError(f"a pattern must have from 1 to {_MOST_CHARACTERS:,} characters")
        pattern = ATOM.sub(lambda item: r"\z" if item[0] == r"\Z" else item[0], pattern)  # Python's
        self._strict = _compile(pattern)
        if self._strict.programsize > _MOST_INSTRUCTIONS:
            raise ValueError(f"the pattern {pattern!r} is too large; use smaller repeat counts")
        self._cased = _compile(pattern, case_sensitive=True)
        self._separators: dict[str, str] = {}
        self._relaxed = _compile(ATOM.sub(self._relax, pattern))
        self._size: int = self._relaxed.programsize

    def _relax(self, item: re.Match[str]) -> str:
        """A separator may be missing, and an empty group then marks its place."""
        atom, repeat = item[1], item[2] or ""
        if atom == r"\b":
            return ""
        if not _SEPARATOR.fullmatch(atom) or repeat.startswith(("?", "*", "{0")):
            return item[0]
        if len(self._separators) == _MOST_SEPARATORS:
            return item[0]
        name = f"{_GAP}{len(self._separators)}"
        self._separators[name] = next(mark for mark in SEPARATORS if _compile(atom).fullmatch(mark))
        return f"(?:{item[0]}|(?P<{name}>))"

    def matches(self, text: str) -> bool:
        """Whether `text` matches just as it is written."""
        return bool(self._strict.fullmatch(text))

    def conformed(self, text: str) -> tuple[str | None, int]:
        """`text` with the separators and case that the pattern asks for, and the work that took.

        The text is None if it cannot match.
        """
        work = 0
        for _ in range(_MOST_SEPARATORS + 1):
            work += _CALL + len(text) * self._size
            if not (match := self._relaxed.fullmatch(text)):
                break
            work += _CALL * len(self._separators)
            gaps = [
                (match.start(self._relaxed.groupindex[name]), order, mark)
                for order, (name, mark) in enumerate(self._separators.items())
            ]
            place, _, mark = max(gaps, default=(-1, 0, ""))
            if place < 0 or self._strict.fullmatch(text):
                upper = self._cased.fullmatch(text.upper()) and not self._cased.fullmatch(text)
                return text.upper() if upper else text, work
            text = text[:place] + mark + text[place:]
        return None, work
