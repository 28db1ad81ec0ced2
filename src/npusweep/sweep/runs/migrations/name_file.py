"""The file that records which sweep adopted a run of format 1, whose own run.json names no sweep."""

import json
from pathlib import Path
from typing import Any

from npusweep.sweep.runs.identity_keys import identity_keys_in

NAME_FILE = "npusweep-sweep.json"


def write_name_file(folder: Path, sweep_name: str | None) -> None:
    content = json.dumps({"sweep_name": sweep_name}, indent=2, ensure_ascii=False)
    (folder / NAME_FILE).write_text(content + "\n", encoding="utf-8")


def is_adopted(folder: Path) -> bool:
    return (folder / NAME_FILE).exists()


def adopted_identity(folder: Path) -> dict[str, Any]:
    """Return the keys of run.json that the run's name file replaces. A run without that file has none."""
    return identity_keys_in(folder / NAME_FILE)
