import subprocess
import sys

import numpy as np
import pytest

from dialact.errors import DataError
from dialact_training.teaching.teacher import load_teacher
from running import environment


def test_none_is_no_teacher_by_name_or_by_variable(monkeypatch):
    monkeypatch.setenv("DIALACT_TEACHER", "none")
    assert load_teacher() is None and load_teacher("None") is None


def test_a_folder_without_a_teacher_is_told_what_it_lacks(tmp_path):
    with pytest.raises(DataError, match=r"needs tokenizer\.json, and one of .*model\.onnx"):
        load_teacher(str(tmp_path))
    for name in ("tokenizer.json", "model.onnx"):
        (tmp_path / name).write_text("damaged")
    with pytest.raises(DataError, match="cannot load the teacher"):
        load_teacher(str(tmp_path))


def test_offline_the_default_is_left_out_and_a_named_one_is_an_error(tmp_path):
    program = (
        "from dialact_training.teaching.teacher import load_teacher\n"
        "print(load_teacher())\n"
        "load_teacher('an/encoder')"
    )
    offline = environment(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path), DIALACT_TEACHER="")
    ran = subprocess.run([sys.executable, "-c", program], env=offline, capture_output=True)
    assert ran.stdout.strip() == b"None" and b"Training without a teacher" in ran.stderr
    assert b"DataError: cannot load the teacher an/encoder" in ran.stderr


def test_sentences_of_like_meaning_get_near_unit_vectors(teacher):
    sentences = ["a cheap meal", "inexpensive food", "the train is late", "", "word " * 999]
    vectors = teacher.encode(sentences)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-5)
    assert vectors[0] @ vectors[1] > 0.6 > 0.2 > vectors[0] @ vectors[2]
    assert (teacher.encode(sentences) == vectors).all()
    assert teacher.encode([]).shape == (0, teacher.size)


def test_common_words_have_vectors(teacher):
    words, vectors = teacher.word_vectors()
    nearest = np.argsort(-vectors @ vectors[words.index("inexpensive")])[:5]
    assert "cheap" in [words[row] for row in nearest]
