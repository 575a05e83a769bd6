"""Everything that dialact raises on purpose.

DialactError
├── TurnError          a request or a recogniser's JSON cannot be read as a turn
│   └── TooLargeError  it is past a stated limit
├── ModelError         an artifact is missing, damaged or too new
├── GrammarError       a grammar has a mistake
└── DataError          a corpus, training file or recipe has a mistake
"""


class DialactError(Exception):
    """The base of all dialact's errors. The message names the cause and, if known, the fix."""


class TurnError(DialactError):
    """A turn is malformed. `field` is the path to the mistake, such as `nbest[2].prob`."""

    def __init__(self, message: str, *, field: str | None = None) -> None:
        super().__init__(f"{field}: {message}" if field else message)
        self.message = message
        self.field = field


class TooLargeError(TurnError):
    """A turn or batch is past a stated limit."""


class ModelError(DialactError):
    """An artifact cannot be found, read or written."""


class GrammarError(DialactError):
    """A grammar has a mistake. The message starts with its file and line."""


class DataError(DialactError):
    """A corpus, training file or recipe has a mistake."""
