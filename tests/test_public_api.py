import subprocess
import sys

import pytest

import dialact
from dialact import Classifier, ModelError


def test_the_exported_names_are_the_documented_ones():
    assert dialact.__all__ == [
        "Classifier",
        "DataError",
        "DialactError",
        "GrammarError",
        "Item",
        "ModelCard",
        "ModelError",
        "Result",
        "TooLargeError",
        "TurnError",
        "resolve",
    ]
    assert all(hasattr(dialact, name) for name in dialact.__all__)


def test_the_runtime_imports_nothing_of_training():
    program = (
        "import sys, dialact.cli, dialact.service.server; from dialact import Classifier\n"
        "for name in 'restaurant', 'meeting': Classifier.load(name).classify('okay')\n"
        "heavy = {'dialact_training', 'numba', 'onnxruntime', 'scipy', 'sklearn'}\n"
        "print(*heavy & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"


@pytest.mark.parametrize("threshold", [-0.1, 1.5, float("nan")])
def test_a_threshold_must_be_a_probability(threshold):
    with pytest.raises(ModelError, match="from 0 to 1"):
        Classifier.load("restaurant", threshold=threshold)
