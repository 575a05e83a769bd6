"""Rasa's training data, in YAML or JSON."""
