"""Keeps what a teacher has worked out, so that the next training run need not ask again."""

import hashlib
import logging
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, contextmanager

from platformdirs import user_cache_path

_MOST_ENTRIES = 300_000  # About 270 MB of the default teacher's vectors. The oldest go first.
_PATIENCE = 30  # seconds, while another process writes

_log = logging.getLogger(__name__)


class Cache:
    """Bytes by name, in one SQLite file that all teachers and processes share.

    A name is stored only as a digest, which includes `owner`. The cache only saves time, so
    training goes on without it if the file cannot be used.
    """

    def __init__(self, owner: str) -> None:
        self._owner = owner
        self._path = user_cache_path("dialact") / "teacher.sqlite"
        self._usable = True

    def get(self, names: Iterable[str]) -> dict[str, bytes]:
        found = {}
        with self._transaction() as database:
            for name in names:
                query = "SELECT value FROM entries WHERE key = ?"
                if row := database.execute(query, [self._key(name)]).fetchone():
                    found[name] = row[0]
        return found

    def put(self, entries: Mapping[str, bytes]) -> None:
        with self._transaction() as database:
            rows = ((self._key(name), value) for name, value in entries.items())
            database.executemany("INSERT OR IGNORE INTO entries VALUES (?, ?)", rows)
            database.execute(
                "DELETE FROM entries WHERE rowid <= (SELECT max(rowid) FROM entries) - ?",
                [_MOST_ENTRIES],
            )

    def remembered(self, name: str, work: Callable[[], bytes]) -> bytes:
        """What `work` gives, which it is asked only if the cache lacks it."""
        name = f"\0{name}"  # so that no sentence has the same name
        if (value := self.get([name]).get(name)) is None:
            self.put({name: (value := work())})
        return value

    def _key(self, name: str) -> bytes:
        return hashlib.blake2b(f"{self._owner}\n{name}".encode(), digest_size=16).digest()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(self._connect()) as database, database:
                yield database
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)

    def _connect(self) -> sqlite3.Connection:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(0o600)  # A vector gives away much of its sentence.
            return _open(str(self._path))
        except (OSError, sqlite3.Error) as error:
            self._give_up(error)
            return _open(":memory:")

    def _give_up(self, error: Exception) -> None:
        if self._usable:
            _log.warning("cannot use the cache %s, so training is slower: %s", self._path, error)
        self._usable = False


def _open(path: str) -> sqlite3.Connection:
    database = sqlite3.connect(path, _PATIENCE)
    try:
        database.execute("CREATE TABLE IF NOT EXISTS entries (key BLOB UNIQUE, value BLOB)")
    except sqlite3.Error:
        database.close()
        raise
    return database
