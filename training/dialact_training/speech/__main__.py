"""Rebuilds the shipped models of speech. Run it at the top of a clone, with the corpora."""

import os
from pathlib import Path

from dialact.speech.shipped import SHIPPED
from dialact_training.speech.build import build_speech
from dialact_training.teaching.teacher import DEFAULT_TEACHER, load_teacher

teacher = load_teacher(DEFAULT_TEACHER)
assert teacher is not None
bots = sorted(path.parent for path in Path("models/bots").glob("*/recipe.toml"))
build_speech(
    Path("models/turns"), bots, Path(os.environ["DIALACT_RESOURCES"], "data"), teacher, SHIPPED
)
