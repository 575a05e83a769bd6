import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def resources():
    """The folder of corpora (`data/`) and outside sample files (`formats/`)."""
    folder = os.environ.get("DIALACT_RESOURCES")
    if not folder:
        pytest.skip("DIALACT_RESOURCES is not set")
    return Path(folder)
