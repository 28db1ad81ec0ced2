"""Stop a spreadsheet from running a CSV cell as a formula, by putting an apostrophe before it."""

import re

# Matches text that starts like a formula, even after apostrophes. Such text always gains one more apostrophe,
# so that `unguarded` can restore it by removing exactly one.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def guarded(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def unguarded(text: str) -> str:
    return text.removeprefix("'") if _FORMULA.match(text) else text
