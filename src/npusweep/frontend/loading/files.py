"""Read a model file's bytes, and decide which external weight files may be read.

Nothing here parses a model or imports onnx.
"""

import os
from dataclasses import dataclass
from pathlib import Path

from npusweep.errors import ModelError
from npusweep.formats.typed_names import suggestion
from npusweep.frontend.loading.model_sources import (
    BUILTIN_NAMES,
    BUILTIN_PREFIX,
    TFLITE_SUFFIX,
    is_pattern,
    models_in,
)

MAX_FILE_BYTES = 2**31 - 1  # protobuf's own limit

_TFLITE_IDENTIFIER = slice(4, 8)
_LFS_POINTER_BYTES = range(120, 140)
_SHARD_NAME_LENGTH = 2
# The key "location" as protobuf stores it, with its length first. Every external tensor has this key.
_LOCATION_KEY = b"\x08location"


def is_tflite(content: bytes) -> bool:
    return content[_TFLITE_IDENTIFIER] == b"TFL3"


def read_bytes(path: Path) -> bytes:
    """Return a model file's bytes.

    Raise `ModelError` if that fails, with a hint if the path seems mistyped.
    """
    try:
        if not path.is_file():
            raise ModelError(_why_no_file(path))
        size_bytes = path.stat().st_size
        if size_bytes == 0:
            raise ModelError("the file is empty.")
        if size_bytes > MAX_FILE_BYTES:
            with path.open("rb") as file:
                if is_tflite(file.read(_TFLITE_IDENTIFIER.stop)):
                    raise ModelError("the file is over the limit of 2 GiB.")
            raise ModelError("the file is over ONNX's limit of 2 GiB; save it with external weights.")
        return path.read_bytes()
    except OSError as failure:
        raise ModelError(f"the file can't be read: {failure.strerror}.") from None


def _why_no_file(path: Path) -> str:
    if path.is_dir():
        if models := models_in(path):
            return f"this is a folder; name one of the {models[0].suffix.lower()} files in it."
        return "this is a folder with no .onnx file and no .tflite file in it."
    if path.exists():
        return "this is not a regular file."
    is_tflite_name = path.suffix.lower() == TFLITE_SUFFIX
    if any(is_pattern(part.name) and not part.exists() for part in (path, *path.parents)):
        return f"no {TFLITE_SUFFIX if is_tflite_name else '.onnx'} file matches this pattern."
    if path.name in BUILTIN_NAMES:
        return f"the file does not exist. Did you mean '{BUILTIN_PREFIX}{path.name}'?"
    neighbours = {model.name for model in models_in(path.parent)} - {path.name}
    return f"the file does not exist.{suggestion(path.name, neighbours)}"


def is_stored_beside(weights: Path, model_file: Path) -> bool:
    """Return whether a weights file, with its links resolved, is in the same storage as the model file.

    That storage is either the real folder of a model file that is a symbolic link, or the blob folders of a
    Hugging Face cache. In such a cache, `REPOSITORY/snapshots/COMMIT/FILE` links to `REPOSITORY/blobs/HASH`,
    which may in turn link to `blobs/XX/HASH`.
    """
    if model_file.is_symlink() and weights.parent == model_file.resolve().parent:
        return True
    repositories = [one.parent for one in model_file.parent.resolve().parents if one.name == "snapshots"]
    is_sharded = len(weights.parent.name) == _SHARD_NAME_LENGTH
    return any(
        weights.parent == repository / "blobs"
        or (is_sharded and weights.parent.parent == repository.parent / "blobs")
        for repository in repositories
    )


def may_have_external_weights(content: bytes) -> bool:
    """Return whether a model file might refer to external weights, without parsing it.

    False is certain, but only parsing the file can confirm a True.
    """
    return not is_tflite(content) and _LOCATION_KEY in content


@dataclass(frozen=True)
class WeightFile:
    """An external weights file: its path relative to the model, and the bytes that its tensors need."""

    location: str
    needed_bytes: int

    def checked_path(self, folder: Path, model_file: Path | None) -> Path:
        """Return the file's resolved path under `folder`. Raise `ModelError` unless the file may be read.

        A symbolic link may lead out of `folder` only into the storage that holds `model_file` (see
        `is_stored_beside`).
        """
        subject = f"the external weights file '{self.location}'"
        try:
            path = (folder / self.location).resolve()
            is_in_store = model_file is not None and is_stored_beside(path, model_file)
            if (
                not (path.is_relative_to(folder.resolve()) or is_in_store)
                or Path(self.location).is_absolute()
                or Path(os.path.normpath(self.location)).parts[:1] == ("..",)
            ):
                raise ModelError(
                    f"{subject} is outside the model's folder or has an absolute path, which is not allowed."
                )
            if not path.is_file():
                raise ModelError(f"{subject} is missing; it belongs in {folder}.")
            status = path.stat()
        except (OSError, ValueError, RuntimeError) as failure:  # a name too long, a NUL, a loop of links
            raise ModelError(f"{subject} can't be reached: {failure}.") from None
        if status.st_size < self.needed_bytes:
            cause = "truncated or a Git LFS pointer" if status.st_size in _LFS_POINTER_BYTES else "truncated"
            raise ModelError(
                f"{subject} is {cause}: it has {status.st_size:,} of {self.needed_bytes:,} bytes."
            )
        if status.st_nlink > 1:
            raise ModelError(f"{subject} has several hard links, which onnx refuses to read; use a copy.")
        return path
