"""Stop a spreadsheet from running a CSV cell as a formula, by putting an apostrophe before it."""

import re

# Text that already has apostrophes there gets one more, so that `unguarded` can always remove just one.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text
