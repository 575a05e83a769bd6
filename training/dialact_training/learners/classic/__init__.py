"""The papers' other systems."""
