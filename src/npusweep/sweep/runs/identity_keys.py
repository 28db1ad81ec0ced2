"""Read the keys that identify a run from the start of a JSON file, even if the rest of the file is lost."""

from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic_core import from_json

_HEAD_BYTES = 1 << 16


class _IdentityKeys(BaseModel):
    run_id: str | None = None
    sweep_name: str | None = None
    overrides: tuple[str, ...] = ()


def identity_keys_in(path: Path) -> dict[str, Any]:
    """Return whichever of `run_id`, `sweep_name` and `overrides` can be read from the file."""
    try:
        with path.open("rb") as file:
            head = from_json(file.read(_HEAD_BYTES), allow_partial=True)
        return _IdentityKeys.model_validate(head).model_dump(exclude_defaults=True)
    except (OSError, ValueError):
        return {}
