"""Find the model files that a file name, folder or glob stands for."""

import glob
import os
from pathlib import Path


def is_pattern(text: str) -> bool:
    return any(character in text for character in "*?[")


def absolute(text: str, folder: Path) -> Path:
    """A path as typed, on any system, made absolute. Links stay, as a link's name names its model."""
    return Path(os.path.abspath(folder / _portable(text)))  # noqa: PTH100


def models_in(folder: Path) -> list[Path]:
    """The .onnx files directly in a folder, in name order."""
    return _matches("*", folder)


def find_models(text: str, folder: Path) -> list[Path]:
    """The files that `text` names, relative to `folder`; empty for a folder or glob without any."""
    path = absolute(text, folder)
    if os.path.isdir(path):  # noqa: PTH112 (Path's own tests raise on a name that is too long)
        return models_in(path)
    if os.path.lexists(path) or not is_pattern(text):
        return [path]
    return _matches(_portable(text), folder)


def _portable(text: str) -> str:
    return os.path.expanduser(text.strip().replace("\\", "/"))  # noqa: PTH111 (Path's raises on ~unknown)


def _matches(pattern: str, folder: Path) -> list[Path]:
    # Unlike Path.glob, this takes absolute patterns and skips hidden files, such as macOS's ._model.onnx.
    names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    paths = {Path(os.path.abspath(folder / name)) for name in names}  # noqa: PTH100
    suffixes = {".onnx", Path(pattern).suffix.lower()} - {""}
    return sorted(path for path in paths if path.suffix.lower() in suffixes and not path.is_dir())
