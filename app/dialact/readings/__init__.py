"""From a turn to its best reading: which of its words ask for something, and what they ask."""
