"""Which format a file is in, and what to do about one that we do not read."""

import json
import re
from enum import Enum, auto
from typing import NamedTuple

import msgspec

from dialact_training.data.readers.source import TEXT_NAMES, Source


class Format(Enum):
    TABLE = auto()
    JSON_LINES = auto()
    JSON_ARRAY = auto()
    RASA_YAML = auto()
    RASA_JSON = auto()


class Unread(NamedTuple):
    """What a file is, as the rest of a sentence that starts with its name."""

    reason: str
    named: bool = True  # the format was recognised


def _foreign(name: str) -> Unread:
    return Unread(
        f"is {name}, which dialact does not read. Write its sentences to a CSV file with the "
        "columns text and intent, and mark each value as [words](slot)"
    )


_WORKBOOK = Unread("is a workbook; in the spreadsheet program, save it as .csv (CSV UTF-8)")
_MARKDOWN = Unread(
    "is in Rasa's old Markdown format, which dialact does not read. Convert it to YAML with "
    "Rasa 2: rasa data convert nlu -f yaml --data FOLDER --out FOLDER"
)
_DIALOGFLOW_PART = Unread("is one file of a Dialogflow export; give the whole ZIP file or folder")
_LUIS, _SNIPS = _foreign("a LUIS application"), _foreign("a Snips data set")
_ALEXA = _foreign("an Alexa interaction model")
_BY_SUFFIX: dict[str, Format | Unread] = {
    **dict.fromkeys((".csv", ".tsv", ".tab", ".txt"), Format.TABLE),
    **dict.fromkeys((".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers"), _WORKBOOK),
    ".lu": _LUIS,
}
# The keys that give away a file which is one JSON object.
_BY_KEYS: tuple[tuple[set[str], Format | Unread], ...] = (
    ({"rasa_nlu_data"}, Format.RASA_JSON),
    ({"interactionModel"}, _ALEXA),
    ({"languageModel"}, _ALEXA),
    ({"luis_schema_version"}, _LUIS),
    ({"intents", "utterances"}, _LUIS),
    ({"intents", "dialog_nodes"}, _foreign("a Watson Assistant skill")),
    ({"intents", "entities", "language"}, _SNIPS),
    ({"userSays"}, _DIALOGFLOW_PART),
    ({"fallbackIntent"}, _DIALOGFLOW_PART),
    ({"defaultTimezone"}, _DIALOGFLOW_PART),
)
_JSON_LINE = re.compile(r"\{.*\}[ \t]*(\n|\Z)")


def format_of(source: Source) -> Format | Unread:
    suffix = source.path.suffix.lower()
    if suffix in (".jsonl", ".ndjson", ".json"):
        return _json_format(source)
    if suffix in (".yml", ".yaml"):
        text = source.read()
        if re.search(r"(?mi)^[ {\"']*nlu[\"']? *:", text):
            return Format.RASA_YAML
        if re.search(r"(?m)^type: *intent\b", text):
            return _SNIPS
        return Unread("has no Rasa training data: there is no `nlu:`", named=False)
    if suffix in (".md", ".markdown") and re.search(r"(?m)^## *intent *:", source.read()):
        return _MARKDOWN
    advice = "is in no format that dialact knows; save it as .csv, .tsv, .jsonl or .yml"
    return _BY_SUFFIX.get(suffix, Unread(advice, named=False))


def _json_format(source: Source) -> Format | Unread:
    whole = source.read()
    text, named_lines = whole.lstrip(), source.path.suffix.lower() != ".json"
    if "_usersays_" in source.path.name:
        return _DIALOGFLOW_PART
    if not text.startswith(("[", "{")):
        return Format.JSON_LINES
    try:
        top = msgspec.json.decode(text, type=list[msgspec.Raw] | dict[str, msgspec.Raw])
    except RecursionError:
        return Unread("is nested too deeply")
    except msgspec.DecodeError as error:
        if (named_lines and text[0] == "{") or _JSON_LINE.match(text):
            return Format.JSON_LINES
        return _not_json(whole, error)
    if isinstance(top, list):
        if all(bytes(entry).startswith(b"{") for entry in top[:1]):
            return Format.JSON_ARRAY
        return Unread(
            'is an array, but not of rows such as {"text": "hi", "intent": "greet"}', False
        )
    for keys, found in _BY_KEYS:
        if keys <= top.keys():
            return found
    if named_lines or not {*TEXT_NAMES, "nbest", "cnet"}.isdisjoint(top):
        return Format.JSON_LINES
    shown = ", ".join(repr(key[:40]) for key in list(top)[:8])
    advice = 'give an array of rows such as {"text": "hi", "intent": "greet"}, or one to a line'
    return Unread(f"is one JSON object, with the keys {shown}; {advice}", named=False)


def _not_json(text: str, error: Exception) -> Unread:
    try:
        json.loads(text)  # unlike msgspec, this tells the line
    except json.JSONDecodeError as mistake:
        advice = "; write each row on one line" if mistake.msg == "Extra data" else ""
        return Unread(f"is not valid JSON at line {mistake.lineno}: {mistake.msg}{advice}")
    except (ValueError, RecursionError):
        pass
    return Unread(f"is not valid JSON: {error}")
