"""Repeats of the two papers' experiments."""
