"""Memory that a process shares with the workers it forks, and that outlives each of them."""

import mmap


def shared_numbers(count: int) -> "memoryview[float]":
    """`count` doubles, all zero. They count exactly up to 2**53."""
    return memoryview(mmap.mmap(-1, 8 * count)).cast("d")
