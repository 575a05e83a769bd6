"""A user's regular expression, made safe to run and forgiving of the separators in a code."""

import re
from typing import Any

_MOST_CHARACTERS = 2_000
_MOST_INSTRUCTIONS = 10_000
ATOM = re.compile(
    r"(\\[pPx]\{[^}]*\}|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|\(\?P?<\w+>|\(\?[a-zA-Z-]*[:)]|.)"
    r"((?:[?*+]|\{[0-9,]+\})\??)?",
    re.DOTALL,
)
_SEPARATOR = re.compile(r"\\?[ -]|\\s|\\[()]|\[(?=.*(?:[ -]|\\s))(?:\\?[ ._/-]|\\s)+\]")
_UNSUPPORTED = re.compile(r"\(\?<?[=!]|\\[1-9]|\(\?P=")
_GAP = "dialact_gap"


def _compile(pattern: str, *, case_sensitive: bool = False) -> Any:
    import re2  # its time is linear in the text, whatever the pattern

    options = re2.Options()
    options.case_sensitive, options.log_errors = case_sensitive, False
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
        self._strict = _compile(pattern)
        if self._strict.programsize > _MOST_INSTRUCTIONS:
            raise ValueError(f"the pattern {pattern!r} is too large; use smaller repeat counts")
        self._cased = _compile(pattern, case_sensitive=True)
        self._separators: dict[str, str] = {}
        self._relaxed = _compile(ATOM.sub(self._relax, pattern))
        self.size: int = self._relaxed.programsize

    def _relax(self, item: re.Match[str]) -> str:
        """A separator may be missing, and an empty group then marks its place."""
        atom, repeat = item[1], item[2] or ""
        if atom == r"\b":
            return ""
        if not _SEPARATOR.fullmatch(atom) or repeat.startswith(("?", "*", "{0")):
            return item[0]
        name = f"{_GAP}{len(self._separators)}"
        self._separators[name] = next(mark for mark in "- ()" if _compile(atom).fullmatch(mark))
        return f"(?:{item[0]}|(?P<{name}>))"

    def conformed(self, text: str) -> str | None:
        """`text` with the separators and the case that the pattern asks for, if it can match."""
        for _ in range(len(text) + 2):
            if not (match := self._relaxed.fullmatch(text)):
                return None
            gaps = [
                (match.start(self._relaxed.groupindex[name]), order, mark)
                for order, (name, mark) in enumerate(self._separators.items())
            ]
            place, _, mark = max(gaps, default=(-1, 0, ""))
            if place < 0 or self._strict.fullmatch(text):
                upper = self._cased.fullmatch(text.upper()) and not self._cased.fullmatch(text)
                return text.upper() if upper else text
            text = text[:place] + mark + text[place:]
        return None
