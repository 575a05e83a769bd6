"""A model that needs no training: each act has one word, which adds `WEIGHT` to its score."""

import numpy as np

from dialact.artifact import Artifact, pack
from dialact.features import FeatureSettings
from dialact.files import write_file
from dialact.scorers.linear import LinearScorer
from dialact.scorers.weights import WeightTable

WEIGHT = 4.0


def write_keyword_model(path, act_by_word, **artifact):
    count = len(act_by_word)
    weights = WeightTable(
        tokens=["", "nbest_words", *act_by_word],
        parents=np.array([0, 0] + [1] * count),
        outputs=count,
        row_sizes=np.array([0, 0] + [1] * count),
        columns=np.arange(count),
        values=np.full(count, WEIGHT),
    )
    scorer = LinearScorer(tuple(act_by_word.values()), FeatureSettings(("nbest_words",)), weights)
    fields = {"name": "keywords", "scorer": scorer, "known_words": tuple(act_by_word)} | artifact
    write_file(path, pack(Artifact(**fields)))
    return path
