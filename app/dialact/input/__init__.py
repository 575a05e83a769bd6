"""From what a caller sends to a validated, immutable `Turn`."""
