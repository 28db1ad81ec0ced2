"""Identify a model by the SHA-256 of its file and its external weights.

`fingerprint` parses the model to find its weight files, so a sweep calls it only in the model's own process.
`hash_files` is given the list of weight files. It parses nothing and doesn't import onnx, so the cache can
call it.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from npusweep.errors import ModelError
from npusweep.frontend.loading.files import WeightFile, may_have_external_weights, read_bytes
from npusweep.frontend.loading.model_sources import builtin_name


@dataclass(frozen=True)
class Fingerprint:
    """The hashes, in hex, that identify a model. The two are equal for a model without external weights."""

    # The hash of the model file's bytes followed by each weight file's SHA-256. Stored runs record this hash.
    sha256: str
    model_file_sha256: str
    weight_files: tuple[WeightFile, ...]


def fingerprint(source: str) -> Fingerprint:
    """Return the fingerprint of a model file or of `builtin:NAME`. Raise `ModelError` if it is unreadable."""
    try:
        if (name := builtin_name(source)) is not None:
            from npusweep.frontend.loading.builtin_models import builtin_model

            sha256 = hashlib.sha256(builtin_model(name).SerializeToString(deterministic=True)).hexdigest()
            return Fingerprint(sha256, sha256, ())
        path = Path(source).absolute()
        content = read_bytes(path)
        weight_files = _find_weight_files(path) if may_have_external_weights(content) else ()
        return _with_weights(hashlib.sha256(content), path, weight_files)
    except (ModelError, OSError) as failure:
        raise ModelError(f"{source}: {failure}") from None


def hash_files(model_file: Path, weight_files: Sequence[WeightFile]) -> Fingerprint:
    """Return the fingerprint of a model whose weight files are known from an earlier call to `fingerprint`.

    Raise `ModelError` for a weight file that loading would refuse, and `OSError` for an unreadable file.
    """
    return _with_weights(file_digest(model_file), model_file, weight_files)


def file_digest(path: Path) -> "hashlib._Hash":
    """Return the SHA-256 of a regular file. Raise `OSError` if the path is anything else or is unreadable."""
    if not path.is_file():  # reading a pipe would never end
        raise FileNotFoundError(path)
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256")


def _with_weights(digest: "hashlib._Hash", model_file: Path, files: Sequence[WeightFile]) -> Fingerprint:
    model_file_sha256 = digest.hexdigest()
    for file in files:
        digest.update(file_digest(file.checked_path(model_file.parent, model_file)).digest())
    return Fingerprint(digest.hexdigest(), model_file_sha256, tuple(files))


def _find_weight_files(model_file: Path) -> list[WeightFile]:
    from npusweep.frontend.loading.external_weights import locate_weights
    from npusweep.frontend.loading.onnx_file import deserialize, read_proto
    from npusweep.frontend.loading.stored_tensors import stored_tensors
    from npusweep.frontend.loading.tensor_limits import check_stored

    tensors = stored_tensors(deserialize(read_proto(model_file)))
    check_stored(tensors)
    return locate_weights(tensors, model_file)
