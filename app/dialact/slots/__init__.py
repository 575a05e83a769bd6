"""Mentions: the stretches of a hypothesis that may be values."""
