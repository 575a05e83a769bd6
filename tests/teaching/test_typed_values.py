import re
from random import Random

import pytest

from dialact.errors import DataError
from dialact.input.tokens import words_of
from dialact.slots.kinds import VALUE_TYPES, PatternKind
from dialact.slots.typed import PatternFinder, parse_typed
from dialact_training.teaching.typed_values import draw_value, guess_language


def drawn(kind, language="en"):
    chance = Random(0)
    return [draw_value(kind, chance, language) for _ in range(60)]


@pytest.mark.parametrize("kind", VALUE_TYPES)
def test_drawn_values_are_varied_in_both_forms_and_are_read_back(kind):
    texts = drawn(kind)
    assert texts == drawn(kind)
    assert len({parse_typed(words_of(text), kind).key for text in texts}) > 15
    assert {bool(re.search(r"\d", text)) for text in texts} == {True, False}


@pytest.mark.parametrize("language", ["de", "und"])
@pytest.mark.parametrize("kind", [kind for kind in VALUE_TYPES if kind != "duration"])
def test_other_languages_get_written_forms(kind, language):
    assert all(parse_typed(words_of(text), kind, language) for text in drawn(kind, language))


@pytest.mark.parametrize(
    "pattern", [r"[a-z]{2}\d{4}", r"\b(ab|cd)-\d{2,}$", r"\w+@\w+\.(?:com|org)"]
)
def test_drawn_codes_match_their_pattern(pattern):
    finder = PatternFinder(pattern)
    values = {
        finder.find(words_of(text))[0].resolve().value for text in drawn(PatternKind(pattern))
    }
    assert len(values) > 30
    assert all(re.fullmatch(pattern, value) for value in values)


def test_what_cannot_be_drawn_is_named():
    with pytest.raises(DataError, match="duration is read only in English"):
        drawn("duration", "fr")
    with pytest.raises(DataError, match="fit the pattern"):
        drawn(PatternKind("x{200}"))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("", "en"),
        ("pizza | large | no | a coke | café latte | hi | ok | two | menu | bye | help", "en"),
        ("I want a table for two | what is the address | no thanks", "en"),
        ("je voudrais une table pour deux | merci | chauffe l'écurie", "fr"),
        ("quiero ir a cádiz | sí por favor | un billete para hoy", "es"),
        ("ich möchte einen Tisch für zwei | nein danke", "de"),
        ("vorrei un tavolo per due | grazie", "it"),
        ("eu quero uma mesa para dois | não obrigado", "pt"),
        ("ik wil graag een tafel | nee bedankt", "nl"),
        ("jeg vil gerne have et bord | nej tak", "da"),
        ("부산으로 가는 표 주세요", "und"),
        ("chcę stolik na jutro i to wszystko | dziękuję", "und"),
        ("saya mau pesan meja untuk dua orang | " * 10, "und"),
    ],
)
def test_the_language_is_guessed(text, language):
    assert guess_language(map(words_of, text.split("|"))) == language
