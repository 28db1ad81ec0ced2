"""Passing large values to tasks."""

from typing import TypeVar, cast

from prefect.utilities.annotations import quote

Value = TypeVar("Value")


def unsearched(value: Value) -> Value:
    """Stop Prefect from searching a task's argument for futures. The task gets the value itself."""
    return cast(Value, quote(value))
