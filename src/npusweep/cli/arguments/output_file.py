"""The file that `-o` names may be replaced, unless the command reads it."""

from collections.abc import Iterable
from pathlib import Path

from npusweep.errors import ConfigError


def refuse_to_overwrite(output: Path, role: str, inputs: Iterable[Path]) -> None:
    """`role` says what the inputs are. A link to one, or another spelling of its path, is refused too."""
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise ConfigError(f"{output}: is {role}, which would be lost; choose another name")
