"""The note that says why a pair's advice is incomplete."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class AdviceFailed:
    cause: str
    kind: Literal["advice-failed"] = "advice-failed"

    def __str__(self) -> str:
        return f"Part of the advice is missing, because trying the changes failed: {self.cause}"
