"""`Section`, the base class of every schema in a sweep file or device file.

It accepts keys and fixed choices in any letter case, and refuses an unknown key with a suggestion.
"""

from collections.abc import Iterator, Mapping
from enum import Enum
from functools import cache
from typing import Annotated, Any, ClassVar, Literal, get_args, get_origin

from pydantic import BaseModel, ConfigDict, model_validator
from pydantic.fields import FieldInfo
from pydantic_core import PydanticCustomError

from npusweep.formats.typed_names import fold_key, suggestion

# The keys and list indices that lead to a value, such as ("models", 0, "path").
KeyPath = tuple[str | int, ...]


class Section(BaseModel):
    """A mapping in a configuration file. Keys and fixed choices may be in any letter case."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, populate_by_name=True, defer_build=True
    )

    # Whether `null` stands for a key's default, and removes an entry from a mapping with free names.
    NULL_IS_DEFAULT: ClassVar[bool] = False

    @model_validator(mode="before")
    @classmethod
    def _normalize_keys(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        fields, keys = _fields_and_spellings(cls)
        normalized = {}
        for typed_key, value in data.items():
            key = keys.get(fold_key(typed_key))
            if key is None:
                hint = suggestion(str(typed_key), fields) or f" The keys here are: {', '.join(fields)}."
                raise key_error((str(typed_key),), f"unknown key.{hint}")
            if key in normalized:
                raise key_error((typed_key,), f"duplicate of the key '{key}'; keep one.")
            normalized[key] = _normalize_value(value, list(_leaf_types(fields[key].annotation)), (typed_key,))
        if not cls.NULL_IS_DEFAULT:
            return normalized
        return {
            key: _without_nulls(value) if get_origin(fields[key].annotation) is dict else value
            for key, value in normalized.items()
            if value is not None
        }


@cache
def _fields_and_spellings(section: type[Section]) -> tuple[dict[str, FieldInfo], dict[str, str]]:
    """Return a section's fields by their keys, and the key that each folded spelling stands for."""
    fields = {info.alias or name: info for name, info in section.model_fields.items()}
    keys = {fold_key(name): info.alias or name for name, info in section.model_fields.items()}
    return fields, keys | {fold_key(key): key for key in fields}


def _without_nulls(value: Any) -> Any:
    return (
        {key: item for key, item in value.items() if item is not None} if isinstance(value, dict) else value
    )


def key_error(key_path: KeyPath, cause: str) -> PydanticCustomError:
    """Make an error for a validator to raise about a key below the section that it validates."""
    return PydanticCustomError("key", "{cause}", {"cause": cause, "key_path": key_path})


def _leaf_types(annotation: Any) -> Iterator[Any]:
    """Yield the plain types and the fixed choices that a type annotation is made of."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if origin is Literal:
        yield from arguments
    elif isinstance(annotation, type) and issubclass(annotation, Enum):
        yield from (member.value for member in annotation)
    elif origin is None:
        yield annotation
    else:
        for argument in arguments[:1] if origin is Annotated else arguments:
            yield from _leaf_types(argument)


def _normalize_value(value: Any, leaves: list[Any], key_path: KeyPath) -> Any:
    """Spell fixed choices as the schema does, and refuse a boolean that pydantic would take as 0 or 1."""
    if isinstance(value, bool) and (int in leaves or float in leaves) and bool not in leaves:
        raise key_error(key_path, f"should be a number, not {str(value).lower()}.")
    if isinstance(value, str) and str not in leaves and value not in leaves:
        return next(
            (leaf for leaf in leaves if isinstance(leaf, str) and fold_key(leaf) == fold_key(value)), value
        )
    if isinstance(value, list):
        return [_normalize_value(item, leaves, (*key_path, index)) for index, item in enumerate(value)]
    if isinstance(value, dict) and not any(hasattr(leaf, "model_fields") for leaf in leaves):
        value = {key: _normalize_value(item, leaves, (*key_path, key)) for key, item in value.items()}
    if isinstance(value, dict) and str not in leaves and any(isinstance(leaf, str) for leaf in leaves):
        normalized = {}
        for key, item in value.items():
            choice = _normalize_value(key, leaves, key_path)
            if choice in normalized:
                raise key_error((*key_path, key), f"duplicate of the key '{choice}'; keep one.")
            normalized[choice] = item
        return normalized
    return value
