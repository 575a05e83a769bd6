import hashlib
import io
import json
import random
import zipfile

import numpy as np
import pytest

from dialact import Classifier, ModelError
from dialact.artifact import locate, pack, unpack
from dialact_training.recipe import Recipe
from dialact_training.train import train
from keyword_model import write_keyword_model


@pytest.fixture
def data(tmp_path):
    return write_keyword_model(
        tmp_path / "m.dialact", {"yes": "affirm", "no": "negate"}
    ).read_bytes()


def sealed(data):
    return data[:-64] + hashlib.sha256(data[:-64]).hexdigest().encode()


def edited(data, name, edit):
    """The file with one member changed, and a checksum that matches again."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for member in old.namelist():
            new.writestr(member, edit(old.read(member)) if member == name else old.read(member))
        new.comment = old.comment
    return sealed(buffer.getvalue())


@pytest.mark.parametrize("name", ["restaurant", "meeting"])
def test_a_bundled_model_is_a_zip_that_survives_a_round_trip(name):
    data = locate(name).read_bytes()
    artifact, version = unpack(data)
    assert version == hashlib.sha256(data[:-64]).hexdigest()[:12]
    assert pack(unpack(pack(artifact))[0]) == pack(artifact)
    assert len(data) <= 2_000_000


def test_every_changed_byte_and_every_cut_is_refused(data):
    for position in range(len(data)):
        flipped = data[:position] + bytes([data[position] ^ 1]) + data[position + 1 :]
        for damaged in flipped, data[:position]:
            with pytest.raises(ModelError, match="checksum"):
                Classifier.from_bytes(damaged)


def test_a_newer_format_is_refused_with_both_versions(data):
    newer = edited(data, "model.json", lambda _: b'{"format": 4, "anything": []}')
    with pytest.raises(ModelError, match="format 4, and this dialact reads 1 to 3"):
        Classifier.from_bytes(newer)


def test_a_pickled_array_is_refused(data):
    buffer = io.BytesIO()
    np.save(buffer, np.array([print], dtype=object))
    with pytest.raises(ModelError, match="damaged"):
        Classifier.from_bytes(edited(data, "arrays/0.npy", lambda _: buffer.getvalue()))


def test_a_missing_model_names_the_bundled_ones():
    with pytest.raises(ModelError, match=r"neither a file nor a bundled model \(.*restaurant"):
        Classifier.load("restaraunt")


def scramble(value, chance):
    if isinstance(value, dict | list) and value and chance.random() < 0.9:
        key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
        value[key] = scramble(value[key], chance)
        return value
    return chance.choice([None, -1, 0, 1, 10**9, 1e-300, "", "arrays/1.npy", [], [[]], {}, True])


def test_a_resealed_mutant_is_refused_or_answers(tmp_path):
    lines = [("thai", "inform(food=thai)"), ("no greek", "negate(food=greek)"), ("bye", "bye()")]
    (tmp_path / "t.jsonl").write_text(
        "\n".join(json.dumps({"text": text, "semantics": semantics}) for text, semantics in lines)
    )
    data = pack(train(Recipe(name="m", data=str(tmp_path / "t.jsonl"))).artifact)
    chance, refused = random.Random(0), 0

    def flip(content):
        position = chance.randrange(len(content))
        return content[:position] + chance.randbytes(1) + content[position + 1 :]

    def rewrite(content):
        return json.dumps(scramble(json.loads(content), chance))

    for _ in range(300):
        array = f"arrays/{chance.randrange(16)}.npy"
        for mutant in (
            sealed(flip(data)),
            edited(data, array, flip),
            edited(data, "model.json", rewrite),
        ):
            try:
                classifier = Classifier.from_bytes(mutant)
            except ModelError:
                refused += 1
                continue
            result = classifier.classify(cnet=[[{"word": "thai", "prob": 0.6}]], explain=True)
            assert 0 <= result.confidence <= 1
    assert 400 < refused < 900
