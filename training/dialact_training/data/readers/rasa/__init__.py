"""Rasa's training data, in YAML or JSON."""

from dialact_training.data.readers.rasa.config import read_config
from dialact_training.data.readers.rasa.json_file import add_json
from dialact_training.data.readers.rasa.nlu import Nlu, pooled
from dialact_training.data.readers.rasa.yaml_file import add_yaml

__all__ = ["Nlu", "add_json", "add_yaml", "pooled", "read_config"]
