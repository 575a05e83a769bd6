"""Logs as JSON lines on standard error, free of what callers sent."""

import logging
import traceback
from datetime import UTC, datetime
from typing import Any

import msgspec

_logger = logging.getLogger("dialact")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, UTC),
            "level": record.levelname.lower(),
            "event": record.getMessage().strip(),
            "pid": record.process,
            **getattr(record, "facts", {}),
        }
        if record.exc_info and record.exc_info[0]:
            # An exception's message may quote an utterance, so only its kind and place are kept.
            entry["exception"] = record.exc_info[0].__name__
            entry["traceback"] = traceback.format_tb(record.exc_info[2])
        return msgspec.json.encode(entry).decode()


def configure_logs() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING)
    _logger.setLevel(logging.INFO)


def log(
    event: str, level: int = logging.INFO, error: BaseException | None = None, **facts: object
) -> None:
    _logger.log(level, event, exc_info=error, extra={"facts": facts})
