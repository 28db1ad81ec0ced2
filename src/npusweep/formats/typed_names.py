"""Match names however people type them, and suggest the closest name when none matches."""

import difflib
from collections.abc import Iterable


def fold_key(key: object) -> str:
    """Normalise a key for comparison: `Clock-MHz` and `clock mhz` both become `clock_mhz`."""
    return str(key).strip().casefold().replace("-", "_").replace(" ", "_")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """Return " Did you mean 'X'?" for the choice closest to `word`, or "" if no choice is close."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[near[0]]}'?" if near else ""
