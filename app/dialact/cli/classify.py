"""`dialact classify`."""

import msgspec

from dialact.classifier import Classifier


def classify(text: str, model: str = "restaurant") -> None:
    print(msgspec.json.encode(Classifier.load(model).classify(text)).decode())
