import os
from pathlib import Path

import pytest
from hypothesis import settings

from dialact.errors import DataError

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")
os.environ["DIALACT_TEACHER"] = "none"  # a test that wants a teacher asks for the fixture


@pytest.fixture(scope="session")
def resources():
    """The folder of corpora (`data/`) and outside sample files (`formats/`)."""
    folder = os.environ.get("DIALACT_RESOURCES")
    if not folder:
        pytest.skip("DIALACT_RESOURCES is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def teacher():
    """The default teacher."""
    from dialact_training.teaching.teacher import DEFAULT_TEACHER, load_teacher

    try:
        return load_teacher(DEFAULT_TEACHER)
    except DataError as error:
        pytest.skip(str(error))
