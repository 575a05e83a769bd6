"""What a migration works on: `model.json` as plain dictionaries and lists."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Manifest = dict[str, Any]
# A manifest names its arrays. A migration may put a new array in the place of such a name.
ArrayReader = Callable[[str], NDArray[Any]]
