import json
import subprocess
import sys
from pathlib import Path

import pytest

from payloads import google
from running import dialact

EXAMPLE = Path(__file__).parents[2] / "examples/table_booking"
MONDAY = "2027-01-11T10:00"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    model = tmp_path_factory.mktemp("example") / "booking.dialact"
    trained = dialact("train", EXAMPLE / "recipe.toml", "--teacher", "none", "-o", model)
    assert trained.returncode == 0, trained.stderr
    return model


@pytest.fixture
def call(model):
    def call(*turns):
        """Each turn is words, or words with the recogniser's confidence."""
        command = [sys.executable, EXAMPLE / "bot.py", model, "--asr", "google", "--now", MONDAY]
        lines = "".join(f"{json.dumps(google(turn))}\n" for turn in turns)
        return subprocess.run(command, input=lines, capture_output=True, text=True, timeout=60)

    return call


def test_a_call_with_noise_and_a_correction_ends_in_a_booking(call):
    done = call(
        "Good evening, I'd like to book a table for four people.",
        "Maybe tomorrow then.",
        "My dog has eaten the newspaper.",
        "Say half past seven.",
        "My name is Alice Morgan.",
        "No, sorry, make it six people.",
        "Yeah, that's right.",
    )
    booking = {"people": 6, "date": "2027-01-12", "time": "19:30", "name": "Alice Morgan"}
    assert json.loads(done.stdout or "null") == booking, done.stderr
    assert "Sorry, I can only book tables. At what time?" in done.stderr


def test_neither_a_doubtful_yes_nor_a_no_books_a_table(call):
    request = "Could we book a table for two tomorrow at 8 pm under the name Okafor?"
    done = call(request, ("Yeah, that's right.", 0.05), "Absolutely not.")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Sorry, I didn't catch that. A table for 2 on Tuesday" in done.stderr
    assert done.stderr.endswith("What should it be instead?\n")


def test_the_command_line_shows_what_values_resolve_to(model):
    done = dialact("classify", "-m", model, "--now", MONDAY, "Any table tomorrow at 8 pm?")
    assert done.stdout.endswith("  date: 2027-01-12  time: 20:00\n")
