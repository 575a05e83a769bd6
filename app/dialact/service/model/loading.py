"""From a file to a release, and from a release to a model that can serve. All of it is slow."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from dialact.artifact import locate, read_file
from dialact.classifier import Classifier
from dialact.errors import DialactError
from dialact.result import ModelCard
from dialact.service.messages import ReloadRequest
from dialact.service.model.catalogue import first_model, named_model
from dialact.service.model.store import Release, Snapshot, Store
from dialact.service.problems import HTTPError
from dialact.service.processes.metrics import act_counters, extend_counted_acts
from dialact.service.settings import Settings


class Loaded(NamedTuple):
    """A request takes this once, so its answer cannot mix two models."""

    classifier: Classifier
    card: ModelCard
    counters: dict[str, int]  # where each act is counted
    generation: int
    path: Path
    fingerprint: bytes
    checksum: bytes


def _read(path: Path) -> tuple[Snapshot, bytes]:
    """The file, and what changes when it is written anew, but not when its mode does."""
    status = locate(path).stat()
    data = read_file(path)
    identity = b"%d %d " % (status.st_ino, status.st_mtime_ns)
    return Snapshot(os.fsencode(path), data), identity + hashlib.sha256(data).digest()


def fingerprint_of(path: Path) -> bytes:
    """Empty if the file cannot be read."""
    try:
        return _read(path)[1]
    except (DialactError, OSError, MemoryError):
        return b""


def _loaded(classifier: Classifier, release: Release) -> Loaded:
    return Loaded(
        classifier,
        classifier.card,
        act_counters(release.counted_acts),
        release.generation,
        release.current.path,
        release.fingerprint,
        hashlib.sha256(release.current.data).digest(),
    )


class Loader:
    """Its methods take the model in service, which they keep if the bytes are the same."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def first(self) -> tuple[Loaded, Store]:
        snapshot, fingerprint = _read(first_model(self._settings.model, self._settings.model_dir))
        classifier = self._classifier(snapshot, None)
        release = Release(0, snapshot, None, fingerprint, extend_counted_acts((), classifier.acts))
        return _loaded(classifier, release), Store(release)

    def stored(self, store: Store, generation: int, serving: Loaded) -> Loaded:
        release = store.read(generation)
        return _loaded(self._classifier(release.current, serving), release)

    def propose(self, store: Store, request: ReloadRequest, serving: Loaded) -> Loaded:
        """Load what `request` asks for, and write it to the store as the next release."""
        last = store.read(store.generation)
        if request.rollback:
            if last.previous is None:
                raise HTTPError(409, "there is no earlier model to go back to", field="rollback")
            # With the file as it is now, so that a watcher does not undo the rollback.
            snapshot, fingerprint = last.previous, fingerprint_of(last.previous.path)
        elif request.model is not None:
            snapshot, fingerprint = _read(named_model(request.model, self._settings.model_dir))
        else:
            snapshot, fingerprint = _read(last.current.path)
        classifier = self._classifier(snapshot, serving)
        previous = last.previous if snapshot.data == last.current.data else last.current
        counted = extend_counted_acts(last.counted_acts, classifier.acts)
        release = Release(last.generation + 1, snapshot, previous, fingerprint, counted)
        store.write(release)
        return _loaded(classifier, release)

    def _classifier(self, snapshot: Snapshot, serving: Loaded | None) -> Classifier:
        if serving and hashlib.sha256(snapshot.data).digest() == serving.checksum:
            return serving.classifier
        origin = ascii(snapshot.path.name)
        return Classifier.from_bytes(
            snapshot.data, threshold=self._settings.threshold, origin=origin
        )
