"""Reads digits and letters as they are spelled out: "oh seven double three", "b as in bravo"."""

import re

from dialact.slots.typed.language import Spelling
from dialact.slots.typed.match import Code, TypedMatch
from dialact.slots.typed.numerals import INSIDE, Token

_DIGIT_GROUPS = re.compile(r"[0-9]+(?:-[0-9]+)*|[0-9]{1,3}(?:,[0-9]{3})+|[0-9]+(?:\.[0-9]+){2,}")
_SEPARATORS = str.maketrans("", "", "-,.")


def with_repeats(tokens: list[Token], spelling: Spelling) -> list[Token]:
    """`tokens`, with "double three" as two threes that share its words."""
    result: list[Token] = []
    times = None
    for token in tokens:
        text, _, end = token
        if times and (len(text) == 1 or text in spelling.zeros):
            start = result.pop()[1]
            result += [(text, start, INSIDE), *[(text, INSIDE, INSIDE)] * (times - 2)]
            token = (text, INSIDE, end)
        result.append(token)
        times = spelling.repeats.get(text)
    return result


def digit_runs(tokens: list[Token], spelling: Spelling, *, asked: bool) -> list[TypedMatch]:
    """Each whole run of digits. A lone "oh" is none, nor are the digits of "7pm" or "ab12"."""
    matches = []
    run: list[Token] = []
    before = ""
    for text, start, end in (*with_repeats(tokens, spelling), ("", 0, 0)):
        is_count = text in ("3", "4", "5", "6") and before in spelling.count_after
        apart, before = is_count or (text == "1" and before in spelling.pronoun_after), text
        if text in spelling.zeros:
            run.append(("o", start, end))
        elif text[:1].isdecimal() and _DIGIT_GROUPS.fullmatch(text) and not apart:
            run.append((text.translate(_SEPARATORS), start, end))
        elif run and asked and text in spelling.links and len(run[-1][0]) == 1:
            continue
        elif run and spelling.symbols.get(text) != "-":
            if start == INSIDE or (text in spelling.counted and len(run[-1][0]) <= 2 and run[1:]):
                run.pop()  # "7" belongs to "7pm", and "two" to "two days"
            digits = "".join([token[0] for token in run])
            if digits not in ("", "o") and INSIDE not in (run[0][1], run[-1][2]):
                digits = digits.replace("o", "0")
                matches.append(TypedMatch(run[0][1], run[-1][2], "digits", digits, Code(digits)))
            run = []
    return matches
