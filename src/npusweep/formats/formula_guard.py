"""Keeping a spreadsheet from running a name as a formula, reversibly."""

import re

# Matching apostrophes too is what makes it reversible.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text
