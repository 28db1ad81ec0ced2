"""Match names as people type them, and suggest the nearest when none matches."""

import difflib
from collections.abc import Iterable


def fold_key(key: object) -> str:
    """The form in which keys are compared: `Clock-MHz` and `clock mhz` are both `clock_mhz`."""
    return str(key).strip().casefold().replace("-", "_").replace(" ", "_")


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence naming the choice that `word` nearly is, with a leading space; empty if none is near."""
    by_folded = {choice.casefold(): choice for choice in choices}
    near = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return f" Did you mean '{by_folded[near[0]]}'?" if near else ""
