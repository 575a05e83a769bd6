from functools import cache
from pathlib import Path

import pytest
from msgspec.structs import replace

from dialact import Classifier
from dialact_training.assembly import read_data
from dialact_training.recipe import recipe_for
from dialact_training.train import train

CASES, EXAMPLES = Path(__file__).parent / "cases", Path(__file__).parents[2] / "examples"
SOURCES = {
    "pay": EXAMPLES / "payments.csv",
    "table": EXAMPLES / "table_booking/recipe.toml",
    "home": CASES / "home.toml",
    "order": CASES / "order.csv",
    "boats": CASES / "boats.toml",
}


@pytest.fixture(scope="session")
def bot(teacher):
    """A function that gives a small bot by name, trained with the default settings."""

    @cache
    def trained(name):
        recipe = recipe_for([str(SOURCES[name])], name)
        return Classifier(train(recipe, replace(read_data(recipe), teacher=teacher)).artifact, name)

    return trained
