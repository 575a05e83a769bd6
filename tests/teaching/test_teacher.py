import shutil
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from scipy.special import log_softmax

from dialact.errors import DataError
from dialact.input.tokens import words_of
from dialact_training.teaching.teacher import DEFAULT_TEACHER, cache, load_teacher, vocabulary
from dialact_training.teaching.teacher.building import prototype_gradient, regress
from dialact_training.teaching.teacher.loading import DEFAULT_REVISION
from dialact_training.teaching.teacher.word_table import WordTable, unit_rows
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
    assert np.linalg.norm(vectors, axis=1) == pytest.approx(1, abs=1e-3)
    assert vectors[0] @ vectors[1] > 0.6 > 0.2 > vectors[0] @ vectors[2]
    assert (teacher.encode(sentences) == vectors).all()
    assert teacher.encode([]).shape == (0, teacher.size)


def test_common_words_have_vectors(teacher):
    words, vectors = teacher.word_vectors()
    nearest = np.argsort(-vectors @ vectors[words.index("inexpensive")])[:5]
    assert "cheap" in [words[row] for row in nearest]


def test_a_sum_of_shipped_word_vectors_is_near_the_teachers_reading(teacher):
    sentences = ["my refund has not arrived", "the goat ate our tulips", "turn the volume down"]
    table = teacher.tables.general
    sums = unit_rows(table.counts(map(str.split, sentences)) @ table.vectors)
    likeness = sums @ table.project(teacher.encode(sentences)).T
    assert (likeness.diagonal() > 0.6).all() and (likeness[~np.eye(3, dtype=bool)] < 0.3).all()
    assert teacher.revision == DEFAULT_REVISION and "refund" in table.numbers


@pytest.fixture
def cache_file(tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "user_cache_path", lambda name: tmp_path / "cache")
    return tmp_path / "cache" / "teacher.sqlite"


@pytest.mark.usefixtures("teacher")
def test_a_vector_is_the_same_whatever_the_cache_holds(cache_file, monkeypatch):
    teacher, sentences = load_teacher(DEFAULT_TEACHER), ["pay my bill", "my pin is secret"]
    together = teacher.encode(sentences)
    assert stat.S_IMODE(cache_file.stat().st_mode) == 0o600
    assert b"secret" not in cache_file.read_bytes()
    cache_file.unlink()
    assert (np.vstack([teacher.encode([each]) for each in sentences]) == together).all()
    monkeypatch.setattr(teacher, "_session", None)  # so only the cache can answer
    assert (teacher.encode(sentences) == together).all()


def test_the_cache_keeps_owners_apart_and_forgets_the_oldest(cache_file, monkeypatch):
    monkeypatch.setattr(cache, "_MOST_ENTRIES", 3)
    for name in "abcde":
        cache.Cache("one").put({name: name.encode()})
    assert cache.Cache("one").get("abcde") == {"c": b"c", "d": b"d", "e": b"e"}
    assert cache.Cache("other").get("abcde") == {}


def test_writers_may_share_the_cache(cache_file):
    names = [str(number) for number in range(24)]
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda name: cache.Cache("one").put({name: b"", "same": b""}), names))
    assert cache.Cache("one").get(names).keys() == set(names)


def test_a_damaged_cache_is_reported_once_and_left_out(cache_file, caplog):
    cache_file.parent.mkdir()
    cache_file.write_text("damaged " * 100)
    store = cache.Cache("one")
    store.put({"a": b"a"})
    assert store.get("a") == {} and caplog.text.count("cannot use the cache") == 1


@pytest.mark.usefixtures("teacher")
def test_weights_beside_the_network_tell_teachers_apart(tmp_path):
    from huggingface_hub import try_to_load_from_cache

    tokenizer = try_to_load_from_cache(DEFAULT_TEACHER, "tokenizer.json", revision=DEFAULT_REVISION)
    shutil.copy(tokenizer, tmp_path)
    shutil.copy(Path(tokenizer).parent / "onnx" / "model_quantized.onnx", tmp_path / "model.onnx")
    digests = set()
    for weights in (b"some", b"others"):
        (tmp_path / "model.onnx_data").write_bytes(weights)
        digests.add(load_teacher(str(tmp_path)).digest)
    assert len(digests) == 2


def test_a_multilingual_teacher_keeps_the_words_of_the_bots_language(monkeypatch):
    monkeypatch.setattr(vocabulary, "_MOST_WORDS", 3)
    words = ["что", "pagamento", "nicht", "счёт", "rechnung", "ciudad", "zahlen"]
    sample = words_of("ich möchte meine lieferung bezahlen und eine richtige zeichnung")
    assert vocabulary.likeliest_words(words, sample) == ["nicht", "rechnung", "zahlen"]


def test_regression_finds_the_words_that_add_nothing_to_a_sentence():
    chance, words = np.random.default_rng(0), [f"word{number:03}" for number in range(400)]
    readings = unit_rows(chance.normal(size=(400, 24)).astype(np.float32))
    matters, said = np.arange(400) % 2 == 0, chance.integers(400, size=(3000, 6))
    targets = unit_rows((readings * matters[:, None])[said].sum(axis=1))
    alone = WordTable(words, readings, None, None)
    fitted = regress(alone, [[words[n] for n in row] for row in said], targets)
    lengths = np.linalg.norm(fitted.vectors, axis=1)
    assert lengths[matters].min() > lengths[~matters].max()


def test_the_prototypes_gradient_agrees_with_finite_differences():
    chance, labels = np.random.default_rng(0), np.array([0, 0, 1, 1, 0, 1, -1])
    sums, is_example = chance.normal(size=(7, 5)), np.arange(7) < 4

    def unit(rows):
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)

    def loss(sums):
        centres = unit(unit(sums[:4]).reshape(2, 2, 5).sum(axis=1))
        logits = 10 * np.c_[unit(sums[4:]) @ centres.T, np.full(3, 0.35)]
        return -log_softmax(logits, axis=1)[range(3), labels[4:]].sum()

    nudges = 1e-6 * np.eye(35).reshape(35, 7, 5)
    expected = [(loss(sums + nudge) - loss(sums - nudge)) / 2e-6 for nudge in nudges]
    assert prototype_gradient(sums, labels, is_example).ravel() == pytest.approx(expected, abs=1e-3)
