"""Resolve the three ways to name a model: `builtin:NAME`, `hub:OWNER/NAME/FILE`, or a file, folder or glob.

This module loads no model, so that a sweep file can be checked without importing onnx. `loader.py` does the
loading.
"""

import glob
import os
from collections.abc import Sequence
from pathlib import Path

from pydantic import BaseModel, ConfigDict

from npusweep.errors import ConfigError
from npusweep.formats.typed_names import suggestion

BUILTIN_PREFIX = "builtin:"
HUB_PREFIX = "hub:"
DEFAULT_HUB_FILE = "onnx/model.onnx"
ONNX_SUFFIX = ".onnx"
TFLITE_SUFFIX = ".tflite"

# The built-in models that are generated with seeded random weights. Each is a module of
# npusweep.frontend.builtin.
SEEDED = ("keyword_spotter", "mobilenet_v2", "resnet8_training", "small_llm", "small_vit", "yolo_detector")
# The built-in models that are read from the onnx package's test data, with their file names.
IN_ONNX_PACKAGE = {
    "alexnet": "light_bvlc_alexnet.onnx",
    "densenet121": "light_densenet121.onnx",
    "inception_v1": "light_inception_v1.onnx",
    "inception_v2": "light_inception_v2.onnx",
    "resnet50": "light_resnet50.onnx",
    "shufflenet": "light_shufflenet.onnx",
    "squeezenet": "light_squeezenet.onnx",
    "vgg19": "light_vgg19.onnx",
    "zfnet512": "light_zfnet512.onnx",
}
BUILTIN_NAMES = tuple(sorted([*SEEDED, *IN_ONNX_PACKAGE]))


def builtin_name(source: str) -> str | None:
    """Return the NAME in `builtin:NAME`, whether or not that model exists.

    Return None for any other source.
    """
    folded = source.strip().lower()
    return folded.removeprefix(BUILTIN_PREFIX).strip() if folded.startswith(BUILTIN_PREFIX) else None


def unknown_builtin(name: str) -> str:
    """Return the error message for a built-in model that doesn't exist."""
    hint = suggestion(name, BUILTIN_NAMES) or f" The built-in models are: {', '.join(BUILTIN_NAMES)}."
    return f"no built-in model is called '{name}'.{hint}"


class HubFile(BaseModel):
    """A model file on the Hugging Face Hub."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    repository: str
    file: str = DEFAULT_HUB_FILE
    revision: str | None = None

    def __str__(self) -> str:
        return f"{HUB_PREFIX}{self.repository}/{self.file}" + (f"@{self.revision}" if self.revision else "")


def hub_file(source: str) -> HubFile | None:
    """Parse `hub:OWNER/NAME[/FILE][@REVISION]`. Return None for a source that doesn't start with `hub:`."""
    if not source.strip().lower().startswith(HUB_PREFIX):
        return None
    place, _, revision = source.strip()[len(HUB_PREFIX) :].strip().partition("@")
    owner, name, file = [*place.split("/", 2), "", ""][:3]
    if not owner or not name:
        raise ConfigError("expected hub:OWNER/NAME/FILE, with @REVISION if wanted.")
    return HubFile(repository=f"{owner}/{name}", file=file or DEFAULT_HUB_FILE, revision=revision or None)


def is_pattern(text: str) -> bool:
    return any(character in text for character in "*?[")


def absolute(text: str, folder: Path) -> Path:
    """Make a typed path absolute, relative to `folder`. Both slashes and backslashes separate its parts.

    Symbolic links are not resolved, because a model is named after the link and not after its target.
    """
    return Path(os.path.abspath(folder / _portable(text)))  # noqa: PTH100


def models_in(folder: Path) -> list[Path]:
    """Return the .onnx and .tflite files directly in a folder, sorted by name."""
    return _matches("*", folder)


def all_models_in(folder: Path) -> list[Path]:
    """Return the .onnx files directly in a folder, followed by its .tflite files."""
    return [path for suffix in (ONNX_SUFFIX, TFLITE_SUFFIX) for path in _files("*", folder, {suffix})]


def find_models(text: str, folder: Path) -> list[Path]:
    """Return the model files that a path, folder or glob names, relative to `folder`.

    The list is empty if a folder or glob has no models. A plain path is returned even if it doesn't exist.
    """
    path = absolute(text, folder)
    if os.path.isdir(path):  # noqa: PTH112 (Path's own tests raise on a name that is too long)
        return models_in(path)
    if os.path.lexists(path) or not is_pattern(text):
        return [path]
    return _matches(_portable(text), folder)


def model_names(paths: Sequence[Path]) -> list[str]:
    """Name each file by its stem. A TFLite file keeps its suffix where an ONNX file has the same stem."""
    onnx_stems = {path.stem for path in paths if path.suffix.lower() != TFLITE_SUFFIX}
    return [
        path.name if path.suffix.lower() == TFLITE_SUFFIX and path.stem in onnx_stems else path.stem
        for path in paths
    ]


def _portable(text: str) -> str:
    return os.path.expanduser(text.strip().replace("\\", "/"))  # noqa: PTH111 (Path's raises on ~unknown)


def _matches(pattern: str, folder: Path) -> list[Path]:
    """Return the ONNX and TFLite files that match a glob, plus other files if the glob names their suffix."""
    named = {Path(pattern).suffix.lower()} - {""}
    return _files(pattern, folder, {ONNX_SUFFIX, TFLITE_SUFFIX, *named})


def _files(pattern: str, folder: Path, suffixes: set[str]) -> list[Path]:
    # Unlike Path.glob, glob.glob accepts absolute patterns and skips hidden files, such as macOS's
    # ._model.onnx.
    names = glob.glob(pattern, root_dir=folder, recursive=True)  # noqa: PTH207
    paths = {Path(os.path.abspath(folder / name)) for name in names}  # noqa: PTH100
    return sorted(path for path in paths if path.suffix.lower() in suffixes and not path.is_dir())
