"""The file that `npusweep accept` leaves in a run's folder. The sweep's next run applies the acceptance."""

from datetime import UTC, datetime
from pathlib import Path

from npusweep.errors import NpusweepError

ACCEPTED_FILE = "npusweep-accepted.txt"


def mark_accepted(folder: Path) -> None:
    try:
        (folder / ACCEPTED_FILE).write_text(f"{_now().isoformat()}\n", encoding="utf-8")
    except OSError as error:
        raise NpusweepError(f"{folder}: the run could not be marked as accepted: {error.strerror}") from error


def accepted_at(folder: Path) -> datetime | None:
    """Return the time at which the run was accepted, or None if it was not."""
    try:
        return datetime.fromisoformat((folder / ACCEPTED_FILE).read_text("utf-8").strip()).astimezone(UTC)
    except (OSError, ValueError):
        return None


def _now() -> datetime:
    return datetime.now(UTC)
