"""No turn of the regression tests is in any file that the shipped models are made from."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from templated import giver, letters

CASES, MODELS = Path(__file__).parent / "cases", Path(__file__).parents[2] / "models"
FILES = sorted(
    path
    for path in MODELS.rglob("*")
    if path.suffix in (".toml", ".txt", ".csv", ".gra", ".jsonl") and path.name != "cmudict.txt"
)
REPLIES = tomllib.loads((CASES / "replies.toml").read_text(encoding="utf-8"))
CALLERS = (CASES / "callers.jsonl").read_text(encoding="utf-8").splitlines()
TURNS = [text for texts in REPLIES.values() for text in texts]
TURNS += [json.loads(line)["text"] for line in CALLERS]
# Any list of replies has "yes please", and any restaurant's grammar has "cheap".
SENTENCES = {letters(text): text for text in TURNS if len(text.split()) > 2}


def phrases(path):
    """Each line of a file, and each part that its markup sets off, without labels or tags."""
    text = re.sub(r"held_out = \[.*?\]", "", path.read_text(encoding="utf-8"), flags=re.DOTALL)
    text = re.sub(r"\]\([^)]*\)", "", text)
    untagged = re.sub(r"<[^>]*>", "", text)
    parts = [*re.split(r'[\n|"()]|<[^>]*>', text), *re.split(r"[\n|]", untagged)]
    return {*map(letters, [*parts, *re.split(r"[\n,]", text)])}


def test_the_search_finds_a_sentence_however_it_is_marked_up(tmp_path):
    path = tmp_path / "turns.txt"
    path.write_text('a | <affirm> That will do <ask> for [two](n) then\nb = ["x", "not at all"]')
    assert {"thatwilldo", "thatwilldofortwothen", "notatall"} <= phrases(path)


@pytest.mark.parametrize("path", FILES, ids=lambda path: str(path.relative_to(MODELS)))
def test_no_data_file_holds_a_test_sentence(path):
    assert [SENTENCES[each] for each in phrases(path) & SENTENCES.keys()] == []


def test_the_templates_of_replies_give_no_test_sentence():
    gives = giver(MODELS / "turns/replies.toml", {})
    assert gives("Well, that isn't quite right") and len(SENTENCES) >= 150
    assert list(filter(gives, SENTENCES.values())) == []
