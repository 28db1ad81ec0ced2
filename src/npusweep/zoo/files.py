"""Read a model file's bytes, or say why there are none."""

from pathlib import Path

from npusweep.config.builtin_names import NAMES, PREFIX
from npusweep.config.model_paths import is_pattern, models_in
from npusweep.errors import ModelError
from npusweep.formats.spelling import suggestion

MAX_FILE_BYTES = 2**31 - 1  # protobuf's own limit


def read_bytes(path: Path) -> bytes:
    try:
        if not path.is_file():
            raise ModelError(_why_no_file(path))
        size_bytes = path.stat().st_size
        if size_bytes == 0:
            raise ModelError("the file is empty.")
        if size_bytes > MAX_FILE_BYTES:
            raise ModelError("the file is over ONNX's limit of 2 GiB; save it with external weights.")
        return path.read_bytes()
    except OSError as failure:
        raise ModelError(f"the file can't be read: {failure.strerror}.") from None


def _why_no_file(path: Path) -> str:
    if path.is_dir():
        if models_in(path):
            return "this is a folder; name one of the .onnx files in it."
        return "this is a folder with no .onnx file in it."
    if path.exists():
        return "this is not a regular file."
    if any(is_pattern(part.name) and not part.exists() for part in (path, *path.parents)):
        return "no .onnx file matches this pattern."
    if path.name in NAMES:
        return f"the file does not exist. Did you mean '{PREFIX}{path.name}'?"
    neighbours = {model.name for model in models_in(path.parent)} - {path.name}
    return f"the file does not exist.{suggestion(path.name, neighbours)}"


def real_folder_of(model_file: Path) -> Path | None:
    """In a Hugging Face cache, the model and its weights are links into one folder of blobs."""
    return model_file.resolve().parent if model_file.is_symlink() else None


def may_hold_weights(resolved: Path, folder: Path, real_folder: Path | None) -> bool:
    return resolved.is_relative_to(folder.resolve()) or resolved.parent == real_folder
