"""Identify a model by its content."""

import hashlib
from pathlib import Path

from npusweep.config.builtin_names import builtin_name
from npusweep.errors import ModelError
from npusweep.zoo.files import read_bytes

# Every external tensor has an entry with this key, stored as a length and the text.
_LOCATION_KEY = b"\x08location"


def fingerprint(source: str) -> str:
    """SHA-256, in hex, of a model file or `builtin:NAME` and its external weights. Raises `ModelError`.

    For a file without external weights this is the file's own SHA-256, found without importing onnx.
    """
    try:
        if (name := builtin_name(source)) is not None:
            from npusweep.zoo.builtin import builtin_model

            return hashlib.sha256(builtin_model(name).SerializeToString(deterministic=True)).hexdigest()
        path = Path(source).absolute()
        content = read_bytes(path)
        digest = hashlib.sha256(content)
        for weights in _weight_files(path) if may_have_external_weights(content) else ():
            with weights.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
        return digest.hexdigest()
    except (ModelError, OSError) as failure:
        raise ModelError(f"{source}: {failure}") from None


def may_have_external_weights(content: bytes) -> bool:
    return _LOCATION_KEY in content


def _weight_files(path: Path) -> list[Path]:
    from npusweep.zoo.external_weights import locate_weights
    from npusweep.zoo.onnx_file import deserialize, read_proto
    from npusweep.zoo.stored_tensors import stored_tensors
    from npusweep.zoo.tensor_limits import check_stored

    tensors = stored_tensors(deserialize(read_proto(path)))
    check_stored(tensors)
    return locate_weights(tensors, path)
