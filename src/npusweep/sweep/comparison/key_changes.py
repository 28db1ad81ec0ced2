"""Describe the differences between two nested settings, as dotted keys with their old and new values."""

import json
from collections.abc import Iterator

_MAX_CHARACTERS = 80


def changed_keys(old: object, new: object, key: str = "") -> Iterator[str]:
    """Yield a line such as `host.clock_mhz: 600 → 1200` for each difference between two JSON values.

    A missing key counts as null.
    """
    if old == new:
        return
    if isinstance(old, dict | None) and isinstance(new, dict | None):
        old, new = old or {}, new or {}
        for name in old | new:
            yield from changed_keys(old.get(name), new.get(name), f"{key}.{name}" if key else name)
    elif isinstance(old, list) and isinstance(new, list):
        yield from _changed_items(old, new, key)
    else:
        yield f"{key}: {_shown(old)} → {_shown(new)}"


def _changed_items(old: list[object], new: list[object], key: str) -> Iterator[str]:
    added, removed = [one for one in new if one not in old], [one for one in old if one not in new]
    if len(old) == len(new) and all(isinstance(one, dict) for one in (*old, *new)):
        for at, (old_item, new_item) in enumerate(zip(old, new, strict=True)):
            yield from changed_keys(old_item, new_item, f"{key}[{at}]")
    elif (added or removed) and not all(isinstance(one, int | float) for one in (*old, *new)):
        parts = [
            f"{verb} {_shown(items)}" for verb, items in (("added", added), ("removed", removed)) if items
        ]
        yield f"{key}: {', '.join(parts)}"
    else:
        yield f"{key}: {_shown(old)} → {_shown(new)}"


def _shown(value: object) -> str:
    if value is None:
        return "unset"
    if isinstance(value, list):
        text = f"[{', '.join(map(_shown, value))}]"
    elif isinstance(value, float):
        text = repr(value).removesuffix(".0")
    else:
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return text if len(text) <= _MAX_CHARACTERS else text[:_MAX_CHARACTERS] + "..."
