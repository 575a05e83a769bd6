"""Corpora, learners, evaluation and studies for dialact."""
