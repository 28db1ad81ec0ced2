"""The pydantic field types, with their bounds, that sweep files and device files share."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints

T = TypeVar("T")

Count = Annotated[int, Field(ge=1, le=10**9)]
Positive = Annotated[float, Field(ge=1e-9, le=1e12)]
NonNegative = Annotated[float, Field(ge=0, le=1e12)]
Share = Annotated[float, Field(ge=0, le=1)]
Efficiency = Annotated[float, Field(ge=1e-6, le=1)]


def as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | Mapping) else value


def _as_mapping(value: Any) -> Any:
    return {} if value is None else value


def _as_text(value: Any) -> Any:
    if isinstance(value, float):  # YAML has already parsed 1.10 as 1.1, so the typed text is lost
        raise ValueError("should be text; put quotes around it.")
    return str(value) if type(value) is int else value


def _printable(text: str) -> str:
    if re.search(r"[\x00-\x1f]", text):
        raise ValueError(f"{text!r} holds a control character; around a backslash, use single quotes.")
    return text


Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1),
    BeforeValidator(_as_text),
    AfterValidator(_printable),
]
OneOrMore = Annotated[tuple[T, ...], Field(min_length=1), BeforeValidator(as_list)]
# A section or mapping that may be written without a value, which YAML reads as null.
MayBeEmpty = Annotated[T, BeforeValidator(_as_mapping)]
