"""Dialogue acts, slots and values from speech recogniser output."""
