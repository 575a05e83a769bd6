import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from dialact.features.phones import PHONES
from dialact.input.tokens import located_words, words_of
from dialact_training.data.pronunciations import build_table


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("  I DON'T want Thai, thanks! ", "i dont want thai thanks"),
        ("don\u2019t don\u00b4t don`t", "dont dont dont"),
        ("<unk> cheap [noise]. %HESITATION food ++um++ [BLANK_AUDIO]", "cheap food"),
        ("th- thai - well--no", "th- thai well no"),
        ("moderately-priced uh-huh", "moderately priced uh huh"),
        ("O.K. o_k at 8 p.m.", "ok ok at 8 pm"),
        ("\uff34hai cafe\u0301 zero\u200bwidth", "thai caf\u00e9 zerowidth"),
        ("नमस्ते दुनिया", "नमस्ते दुनिया"),
        ("泰国菜。", "泰 国 菜"),
        (
            "$1,200, -5 2.5. (7:30pm) \u22123 -$5 .5 5\u20ac",
            "$1,200 -5 2.5 7:30pm -3 -$5 .5 5\u20ac",
        ),
        ("C++, C# or C; a+b A-5 3/4 2027-01-14", "c++ c# or c a b a 5 3/4 2027-01-14"),
        ("<Jo.Ames+1@example.org>. 5-star mp3 3rd", "jo.ames+1@example.org 5 star mp3 3rd"),
        ("7:30p.m. 1\u00bd", "7:30pm 1 1/2"),
        ("...", ""),
    ],
)
def test_text_becomes_words(text, words):
    assert words_of(text) == tuple(words.split())


@given(st.text(st.characters(max_codepoint=0x24F)))
def test_unicode_form_and_surrounding_space_do_not_matter(text):
    assert words_of(f" {unicodedata.normalize('NFD', text)}\n") == words_of(text)


@given(st.text(st.characters(exclude_categories=())))
def test_words_are_never_empty_and_can_always_be_encoded(text):
    assert all(word.encode().split() == [word.encode()] for word in words_of(text))


@given(st.text("aB\u00df\u0130e\u0301\u6cf0\ubd80$1.,-+@' \n"))
def test_each_word_is_found_again_at_its_offsets(text):
    located = list(located_words(text))
    assert tuple(word for word, _, _ in located) == words_of(text)
    edges = [edge for _, start, end in located for edge in (start, end)]
    assert edges == sorted(edges) and all(0 <= edge <= len(text) for edge in edges)


def test_offsets_leave_out_punctuation_and_noise():
    text = "<unk>Uh, \u201cStra\u00dfe\u201d don't cafe\u0301-au-lait ($1,200)"
    found = [text[start:end] for _, start, end in located_words(text)]
    assert found == ["Uh", "Stra\u00dfe", "don't", "cafe\u0301", "au", "lait", "$1,200"]


@pytest.mark.parametrize(
    ("word", "phones"),
    [("thai", "T AY"), ("dont", "D OW N T"), ("a", "AH"), ("zzzq", "zzzq"), ("", "")],
)
def test_phones_come_from_the_dictionary_or_are_the_word_itself(word, phones):
    assert PHONES[word] == tuple(phones.split(" "))


def test_the_table_keeps_first_pronunciations_and_prefers_plain_spellings():
    entries = ["we're W IY1 R", "were W ER0 # past", "were(2) W ER1", "don't D OW1 N T"]
    assert build_table(entries) == b"dont dont\nwere wR\n"
