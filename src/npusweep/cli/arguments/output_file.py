"""Keep the file that `-o` names from replacing one of the command's own input files."""

from collections.abc import Iterable
from pathlib import Path

from npusweep.errors import ConfigError


def refuse_to_overwrite(output: Path, role: str, inputs: Iterable[Path]) -> None:
    """Raise ConfigError if `output` is one of `inputs`, even through a link or a different path.

    `role` describes the inputs in the error message, such as "the file of samples".
    """
    if output.exists() and any(path.exists() and output.samefile(path) for path in inputs):
        raise ConfigError(f"{output}: is {role}, which would be lost; choose another name")
