"""What a token of digits can be: the symbols with which the grammar's rules begin."""

import re
from collections.abc import Iterator

from dialact.slots.typed.language import Language
from dialact.slots.typed.meanings.amounts import Amount, tidy

_MOST_DIGITS = 15  # what a JSON number holds exactly
_CLOCK = re.compile(r"([0-9]{1,2})(?::([0-9]{2})(?::[0-9]{2})?|\.([0-5][0-9]))")
_FIGURES = re.compile(r"[0-9]{1,2}/[0-9]{1,4}|[0-9]{1,4}([./-])[0-9]{1,2}\1[0-9]{1,4}")
_RANGE = re.compile(r"[0-9]{1,4}(?::[0-9]{2})?-[0-9]{1,4}(?::[0-9]{2})?")
_DOTTED_PAIR = re.compile(r"[0-3]?[0-9]\.(?:0[1-9]|1[0-2])")
_DOTTED_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}\.[0-9]{3}")
_COMMA_DECIMAL = re.compile(r"[0-9]+,[0-9]{1,2}")
_FRACTION = re.compile(r"1/[2348]|2/3|3/4")
# Indian English groups by twos above the thousands: "1,20,000".
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([.,])(?:[0-9]{2,3}\2)*[0-9]{3})(?:(?!\2)[.,]([0-9]+))?")
_DECIMAL = re.compile(r"([0-9]*)([.,])([0-9]+)")


def _fractional(text: str, language: Language) -> Amount | None:
    """A number with separators. Only the language can tell what "1,200" is."""
    grouped, decimal = _GROUPED.fullmatch(text), _DECIMAL.fullmatch(text)
    readings = []
    if grouped:
        readings.append(tidy(float(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or 0}")))
    if decimal and (decimal[2] == "." or language.decimal_mark != "."):
        readings.append(tidy(float(f"{decimal[1]}.{decimal[3]}")))
    if grouped and decimal and language.decimal_mark:
        if decimal[2] != language.decimal_mark:
            return Amount(readings[0])
        # Where the comma is the decimal mark, some still write it between thousands.
        readings = readings[::-1] if decimal[2] == "," else readings[1:]
    return Amount(readings[0], None, tuple(readings[1:])) if readings else None


def _whole_symbols(text: str, language: Language) -> Iterator[tuple[str, object]]:
    value, padded = int(text), len(text) > 1 and text[0] == "0"
    if len(text) in (3, 4):
        yield "compact_clock", text
    if len(text) == 3:
        yield "thousands_group", value
    if padded and len(text) > 2:
        return  # a code
    if padded:
        yield "padded", value
    yield "quantity", Amount(value)
    for symbol, (least, most) in language.ranges.items():
        if least <= value <= most:
            yield symbol, value


def written_symbols(text: str, language: Language) -> Iterator[tuple[str, object]]:
    """Each symbol that `text` is, with its value."""
    if not text.isascii() or sum(map(str.isdecimal, text)) > _MOST_DIGITS:
        return
    if text.isdecimal():
        yield from _whole_symbols(text, language)
    elif text.endswith("th") and text[:-2].isdecimal():
        yield "nth", int(text[:-2])
    elif amount := _fractional(text, language):
        yield "quantity", amount
        if language.decimal_mark == "." and _DOTTED_THOUSANDS.fullmatch(text):
            yield "dotted_thousands", Amount(int(text.replace(".", "")), None, (amount.value,))
        if amount.value < 1000 and text[3:4] == ",":
            yield "thousands_group", amount.value
    if clock := _CLOCK.fullmatch(text):
        yield "written_clock", f"{clock[1]}{clock[2] or clock[3]}"
    if _FIGURES.fullmatch(text):
        yield "figures", tuple(re.split("[./-]", text))
    if _COMMA_DECIMAL.fullmatch(text):
        yield "comma_decimal", Amount(tidy(float(text.replace(",", "."))))
    if _DOTTED_PAIR.fullmatch(text):
        yield "dotted_pair", tuple(text.split("."))
    if _RANGE.fullmatch(text):
        yield "written_range", text
    if _FRACTION.fullmatch(text):
        yield "written_fraction", Amount(int(text[0]) / int(text[2]))
