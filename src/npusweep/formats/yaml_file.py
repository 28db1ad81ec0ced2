"""Read a YAML file into a validated type, with errors that name the file, line, key and cause."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import yaml
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from npusweep.errors import ConfigError
from npusweep.formats import yaml_tree
from npusweep.formats.section import KeyPath
from npusweep.formats.text_file import read_text
from npusweep.formats.typed_names import fold_key, suggestion

T = TypeVar("T", bound=BaseModel)

MAX_FILE_BYTES = 1024 * 1024
_MAX_ERRORS_SHOWN = 10
_MAX_VALUE_CHARACTERS = 60
_NOT_A_MAPPING = "should be a mapping of `key: value` lines"
_NOT_A_LIST = "should be a list, such as [a, b]"
_NO_BREAK_SPACE = "\xa0"
_SYNTAX_HINTS = {
    r"^ *\t": "Indent with spaces, not tabs.",
    r"^ *```": "Remove the Markdown fence.",
}
# Our wording for the pydantic error types whose own messages name Python types, which a YAML author never
# sees.
_PLAIN_CAUSES = {
    "dict_type": _NOT_A_MAPPING,
    "model_type": _NOT_A_MAPPING,
    "model_attributes_type": _NOT_A_MAPPING,
    "dataclass_type": _NOT_A_MAPPING,
    "list_type": _NOT_A_LIST,
    "tuple_type": _NOT_A_LIST,
    "frozen_set_type": _NOT_A_LIST,
    "string_type": "should be text",
    "int_parsing": "should be a whole number",
    "int_from_float": "should be a whole number",
    "float_parsing": "should be a number, with no unit and a point for decimals",
    "bool_parsing": "should be true or false",
    "bool_type": "should be true or false",
}


@dataclass(frozen=True)
class YamlFile:
    """A parsed YAML file that can still tell on which line each key is."""

    path: Path
    data: Mapping[str, Any]
    _root: yaml.Node = field(repr=False)

    def validate(
        self,
        schema: type[T],
        data: Mapping[str, Any] | None = None,
        placed: Callable[[KeyPath], KeyPath] = tuple,
    ) -> T:
        """Validate the file's content against `schema`. Raise `ConfigError` with a line for each problem.

        If `data` is given, it is validated in place of the file's content. An example is a device file's
        content merged over its base device. `placed` then maps a key path in `data` to the key path in the
        file that an error should point at.
        """
        data = self.data if data is None else data
        try:
            return schema.model_validate(data)
        except ValidationError as failure:
            problems = failure.errors(include_url=False)
        causes: dict[KeyPath, str] = {}
        for problem in problems:
            # When a list's items are invalid, pydantic also reports the list as too short. Skip that error.
            if problem["type"] != "too_short" or not causes:
                causes.setdefault(placed(_key_path(problem, data)), _cause(problem))
        lines = [str(self.error(*problem)) for problem in list(causes.items())[:_MAX_ERRORS_SHOWN]]
        if len(causes) > len(lines):
            lines.append(f"{self.path}: and {len(causes) - len(lines)} more errors.")
        raise ConfigError("\n".join(lines))

    def error(self, key_path: KeyPath, cause: str) -> ConfigError:
        """Build an error that names a key and its line. A key that the file lacks gets its parent's line."""
        key = "".join(f"[{step}]" if isinstance(step, int) else f".{step}" for step in key_path)
        place = f"{self.path}, line {self.line(key_path)}"
        return ConfigError(f"{place}: {key.removeprefix('.')}: {cause}" if key else f"{place}: {cause}")

    def empty_values(self) -> Iterator[KeyPath]:
        """Yield the path of each key whose value is blank or `{}`. An explicit `null` counts as a value."""
        return _empty_values(self._root, ())

    def line(self, key_path: KeyPath) -> int:
        """Return the line number of a key, or of its nearest parent if the file lacks the key."""
        node = marked = self._root
        for step in key_path:
            if isinstance(node, yaml.SequenceNode) and isinstance(step, int) and step < len(node.value):
                node = marked = node.value[step]
            elif isinstance(node, yaml.MappingNode):
                pairs = [pair for pair in node.value if fold_key(pair[0].value) == fold_key(step)]
                if not pairs:
                    break
                marked, node = ([pair for pair in pairs if pair[0].value == step] or pairs)[-1]
        return int(marked.start_mark.line) + 1


def read_yaml(path: Path) -> YamlFile:
    """Parse a YAML file whose top level is a mapping. Raise `ConfigError` for any other file."""
    text = read_text(path, MAX_FILE_BYTES, "YAML")
    try:
        data, root = yaml_tree.parse(text)
    except yaml.reader.ReaderError as failure:
        line = text.encode().count(b"\n", 0, failure.position) + 1  # libyaml's position counts UTF-8 bytes
        raise ConfigError(
            f"{path}, line {line}: not plain text ({failure.reason}); save it as YAML, in UTF-8."
        ) from None
    except yaml.MarkedYAMLError as failure:
        raise ConfigError(_syntax_message(path, failure, text)) from None
    if root is None or data is None:
        raise ConfigError(f"{path}: the file is empty.")
    if not isinstance(data, dict):
        raise ConfigError(f"{path}, line {root.start_mark.line + 1}: the file {_NOT_A_MAPPING}.")
    return YamlFile(path, data, root)


def _empty_values(node: yaml.Node, key_path: KeyPath) -> Iterator[KeyPath]:
    if not node.value and not isinstance(node, yaml.SequenceNode):
        yield key_path
    elif isinstance(node, yaml.SequenceNode):
        for index, item in enumerate(node.value):
            yield from _empty_values(item, (*key_path, index))
    elif isinstance(node, yaml.MappingNode):
        # Keys merged in with `<<` come first in the node, so the mapping's own keys override them here.
        for key, value in {key.value: value for key, value in node.value}.items():
            yield from _empty_values(value, (*key_path, key))


def _syntax_message(path: Path, failure: yaml.MarkedYAMLError, text: str) -> str:
    line = failure.problem_mark.line if failure.problem_mark else 0
    message = f"{path}, line {line + 1}: {failure.problem}"
    if failure.context and failure.context_mark:
        message += f" ({failure.context}, from line {failure.context_mark.line + 1})"
    if failure.context == "while scanning an alias":
        return f"{message}. Put quotes around a pattern that starts with '*'."
    faulty_line = "".join(text.splitlines()[line : line + 1])
    for pattern, hint in _SYNTAX_HINTS.items():
        if re.search(pattern, faulty_line):
            return f"{message}. {hint}"
    if _NO_BREAK_SPACE in text:
        return f"{message}. The file holds no-break spaces; replace them with plain ones."
    return f"{message}."


def _key_path(problem: ErrorDetails, data: Any) -> KeyPath:
    """Return the key path of a validation error: pydantic's location without the names of union members."""
    steps: list[str | int] = []
    for step in problem["loc"]:
        if isinstance(data, list | tuple) and isinstance(step, int) and step < len(data):
            data = data[step]
        elif isinstance(data, Mapping) and (keys := [key for key in data if fold_key(key) == fold_key(step)]):
            data = data[step if step in keys else keys[0]]
        elif not (problem["type"] == "missing" and step == problem["loc"][-1]):
            continue
        steps.append(step)
    return (*steps, *problem.get("ctx", {}).get("key_path", ()))


def _cause(problem: ErrorDetails) -> str:
    """Reword one of pydantic's errors for someone who writes YAML and knows no Python."""
    kind, value, context = problem["type"], problem["input"], problem.get("ctx", {})
    if kind == "missing":
        return "is required but missing."
    if kind == "key":
        return str(context["cause"])
    if kind == "value_error":
        return str(context["error"])
    if kind == "too_short":
        return f"needs at least {context['min_length']} item(s)."
    cause = _PLAIN_CAUSES.get(kind, problem["msg"].removeprefix("Input "))
    shown = "empty" if value is None else repr(value)
    if len(shown) > _MAX_VALUE_CHARACTERS:
        shown = shown[:_MAX_VALUE_CHARACTERS] + "..."
    choices = context["expected"].split("'")[1::2] if kind in ("literal_error", "enum") else ()
    return f"{cause}, not {shown}.{suggestion(str(value), choices)}"
