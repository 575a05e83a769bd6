"""The `.dialact` file: a ZIP of `model.json` and `.npy` arrays, with a checksum as its comment."""

import hashlib
import io
import os
import typing
import zipfile
import zlib
from pathlib import Path
from tokenize import TokenError
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

import dialact_models
from dialact.acceptance import CertaintyModel, Thresholds, TrainingSentences
from dialact.errors import ModelError
from dialact.migration import migrate
from dialact.rasa_settings import RasaSettings
from dialact.scorers import AnyScorer
from dialact.speech import Speech
from dialact.speech.polarity import Polarity

FORMAT = 3
SUFFIX = ".dialact"
BUNDLED = Path(dialact_models.__file__).parent
MAX_BYTES = 256 * 2**20  # of the file, and of its contents unpacked

_MANIFEST = "model.json"
_SEAL = b"dialact sha256:"
_DIGEST_LENGTH = 64
_VERSION_LENGTH = 12


class Artifact(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """All that serving needs. It has a scorer, a grammar or both."""

    format: int = FORMAT
    name: Annotated[str, Meta(min_length=1, max_length=200)]
    scorer: AnyScorer | None = None
    grammar: dict[str, str] = {}  # its source files, by name
    thresholds: Thresholds = Thresholds()
    certainty: CertaintyModel = CertaintyModel()
    sentences: TrainingSentences | None = None
    speech: Speech | None = None
    polarity: Polarity | None = None
    spellings: dict[str, str] = {}
    known_words: tuple[str, ...] = ()
    known_context: tuple[str, ...] = ()
    examples: tuple[dict[str, Any], ...] = ()  # requests for the try-it page
    rasa: RasaSettings = RasaSettings()
    provenance: dict[str, Any] = {}

    def __post_init__(self) -> None:
        if self.scorer is None and not self.grammar:
            raise ValueError("it has neither a model nor a grammar")


class _Header(Struct):
    format: int


def bundled_models() -> list[str]:
    return sorted(path.stem for path in BUNDLED.glob(f"*{SUFFIX}"))


def locate(model: str | os.PathLike[str]) -> Path:
    """The file of a bundled model's name, or of a path."""
    if model in bundled_models():
        return BUNDLED / f"{model}{SUFFIX}"
    if not os.path.isfile(model):  # noqa: PTH113 (Path.is_file raises on overlong names)
        bundled = ", ".join(bundled_models())
        raise ModelError(f"{model} is neither a file nor a bundled model ({bundled})")
    return Path(model)


def pack(artifact: Artifact) -> bytes:
    """The file's bytes, which are the same for the same artifact."""
    members: dict[str, bytes] = {}

    def store(array: Any) -> str:
        name, buffer = f"arrays/{len(members)}.npy", io.BytesIO()
        np.save(buffer, array, allow_pickle=False)
        members[name] = buffer.getvalue()
        return name

    # Only the speech has sets, whose order would differ from one process to the next.
    speech = msgspec.json.encode(artifact.speech, enc_hook=store, order="deterministic")
    # One that was loaded from an earlier format has today's structures by now.
    fields = msgspec.structs.asdict(artifact) | {"format": FORMAT, "speech": msgspec.Raw(speech)}
    members[_MANIFEST] = msgspec.json.encode(fields, enc_hook=store)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            # ZipInfo's default date keeps the clock out of the file.
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
        archive.comment = _SEAL + bytes(_DIGEST_LENGTH)
    body = buffer.getvalue()[:-_DIGEST_LENGTH]
    return body + hashlib.sha256(body).hexdigest().encode()


def unpack(data: bytes) -> tuple[Artifact, str]:
    """Check and read a file's bytes. Gives the artifact and its version."""
    body, digest = data[:-_DIGEST_LENGTH], data[-_DIGEST_LENGTH:]
    if not body.endswith(_SEAL):
        raise ModelError("it is cut short or is no dialact model: its checksum is missing")
    if hashlib.sha256(body).hexdigest().encode() != digest:
        raise ModelError("it is damaged: its checksum does not match")
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            return _read_archive(archive), digest[:_VERSION_LENGTH].decode()
    except (
        *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, KeyError),  # the ZIP
        *(msgspec.DecodeError, ValueError, OverflowError, SyntaxError, TokenError),  # its members
    ) as error:
        raise ModelError(f"it is damaged: {error}") from None


def _read_archive(archive: zipfile.ZipFile) -> Artifact:
    if sum(member.file_size for member in archive.infolist()) > MAX_BYTES:
        raise ModelError(f"it unpacks to more than the limit of {MAX_BYTES} bytes")
    manifest = archive.read(_MANIFEST)
    found = msgspec.json.decode(manifest, type=_Header).format
    if not 1 <= found <= FORMAT:
        raise ModelError(
            f"it has format {found}, and this dialact reads 1 to {FORMAT}; upgrade dialact"
        )

    def read_array(name: str) -> NDArray[Any]:
        # Read by hand, as `np.load` would allocate whatever shape a header claims.
        with archive.open(name) as member:
            np.lib.format.read_magic(member)
            shape, fortran_order, dtype = np.lib.format.read_array_header_1_0(member)
            array = np.frombuffer(member.read(), dtype)
        return array.reshape(shape, order="F" if fortran_order else "C")

    def load(kind: Any, stored: Any) -> Any:
        wants_array = (typing.get_origin(kind) or kind) is np.ndarray
        if not wants_array or not isinstance(stored, str | np.ndarray):
            raise TypeError("expected the name of an array")
        return read_array(stored) if isinstance(stored, str) else stored  # a migration made it

    if found == FORMAT:
        return msgspec.json.decode(manifest, type=Artifact, dec_hook=load)
    migrated = migrate(msgspec.json.decode(manifest), read_array)
    return msgspec.convert(migrated, Artifact, dec_hook=load)


def read_file(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise ModelError(f"{path} is larger than the limit of {MAX_BYTES} bytes")
        return path.read_bytes()
    except OSError as error:
        raise ModelError(f"cannot read {path}: {error.strerror}") from None
