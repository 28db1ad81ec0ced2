"""The file in which an output folder keeps the slowdown references of one series.

The file is derived from the runs and their acceptances, so it is rebuilt from them if lost or damaged.
"""

from pathlib import Path

from pydantic import BaseModel

from npusweep.sweep.gates.reference import Reference
from npusweep.sweep.runs.json_hash import json_hash
from npusweep.sweep.runs.records import PairKey
from npusweep.sweep.runs.state_files import read_state, write_state


class _StoredReferences(BaseModel):
    seen: set[str] = set()
    references: list[tuple[PairKey, Reference]] = []


class ReferenceFile:
    def __init__(self, out: Path, owner: object) -> None:
        """Load the references of `owner`, a JSON value such as a series, whose hash names the file."""
        self._out, self._name = out, f"references-{json_hash(owner)[:32]}"
        content = read_state(out, self._name, _StoredReferences)
        self.references = dict(content.references)
        # The runs and acceptances that have already been applied to the references.
        self.seen = content.seen

    def save(self) -> None:
        write_state(
            self._out, self._name, _StoredReferences(seen=self.seen, references=list(self.references.items()))
        )
