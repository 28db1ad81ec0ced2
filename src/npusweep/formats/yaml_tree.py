"""Parse YAML within size limits, and keep its tree of nodes so that errors can name a line.

PyYAML's binding of libyaml does the parsing. This module adds YAML 1.2's rules for scalars, reads every key
as text, and refuses duplicate keys, tags and alias bombs. ruamel.yaml has some of these features, but its
Python parser refuses a tab after a colon or before a comment, and its C parser refuses `[hub:owner/name]`.
"""

import re
from collections.abc import Hashable
from typing import Any

import yaml

MAX_NESTING = 32
MAX_VALUES = 100_000  # an alias counts as all the values that it stands for

_TAG = "tag:yaml.org,2002:"


class _Loader(yaml.CSafeLoader):
    """A YAML loader that reads only decimal numbers: 010 is ten, and 1e9 is a number.

    Unlike PyYAML's own loader, it reads `no`, 0x10, 1:30 and dates as text.
    """

    yaml_implicit_resolvers: dict[Any, Any] = {}  # noqa: RUF012 (drops PyYAML's 1.1 rules)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        self.flatten_mapping(node)
        return {key.value: self.construct_object(value, deep=deep) for key, value in node.value}


for _kind, _pattern in {
    "null": r"~|null|",
    "bool": r"true|false",
    "int": r"[-+]?[0-9][0-9_]{0,63}",
    "float": r"[-+]?([0-9][0-9_]*(\.[0-9]*)?|\.[0-9]+)(e[-+]?[0-9]+)?|[-+]?\.inf|\.nan",
    "merge": r"<<",
}.items():
    _Loader.add_implicit_resolver(_TAG + _kind, re.compile(f"(?:{_pattern})$", re.I | re.ASCII), None)
_Loader.add_constructor(_TAG + "int", lambda _, node: int(node.value.replace("_", "")))


def parse(text: str) -> tuple[object, yaml.Node | None]:
    """Return the document as Python values and as a tree of nodes.

    Raise `yaml.YAMLError` if it is invalid.
    """
    content = text.encode(errors="replace")  # text from a command line may hold lone surrogates
    _check_size(content)
    loader = _Loader(content)
    root = loader.get_single_node()
    if root is None:
        return None, None
    _check_nodes(root)
    return loader.construct_document(root), root


def _refusal(problem: str, mark: Any) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=mark)


def _check_size(content: bytes) -> None:
    """Refuse a document that has a tag, nests too deeply or has too many values once aliases are expanded.

    The check reads the parser's stream of events, so it runs before a tree is built that could overflow the
    stack or grow exponentially.
    """
    values = 0
    open_collections: list[tuple[str | None, int]] = []
    values_by_anchor: dict[str | None, int] = {}
    for event in yaml.parse(content, _Loader):
        if getattr(event, "tag", None):
            raise _refusal(
                "tags (!...) are not supported; quote a text that starts with '!'", event.start_mark
            )
        if isinstance(event, yaml.CollectionStartEvent):
            open_collections.append((event.anchor, values))
            values += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, values_before = open_collections.pop()
            values_by_anchor[anchor] = values - values_before
        elif isinstance(event, yaml.AliasEvent):
            if any(anchor == event.anchor for anchor, _ in open_collections):
                raise _refusal(f"the alias *{event.anchor} contains itself", event.start_mark)
            values += values_by_anchor.get(event.anchor, 1)
        elif isinstance(event, yaml.ScalarEvent):
            values += 1
        if len(open_collections) > MAX_NESTING:
            raise _refusal(f"nested deeper than the limit of {MAX_NESTING} levels", event.start_mark)
        if values > MAX_VALUES:
            raise _refusal(
                f"more than the limit of {MAX_VALUES:,} values, aliases expanded", event.start_mark
            )


def _check_nodes(node: yaml.Node, depth: int = 0) -> None:
    """Refuse duplicate keys, keys that are not scalars, and nesting that is too deep once aliases expand."""
    if depth > MAX_NESTING:
        raise _refusal(f"aliases nest deeper than the limit of {MAX_NESTING} levels", node.start_mark)
    if isinstance(node, yaml.SequenceNode):
        for item in node.value:
            _check_nodes(item, depth + 1)
    elif isinstance(node, yaml.MappingNode):
        first_lines: dict[str, int] = {}
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise _refusal("a key must be a name, not a list or a mapping", key.start_mark)
            if key.value in first_lines:
                raise _refusal(
                    f"duplicate key '{key.value}', first given on line {first_lines[key.value]}; keep one",
                    key.start_mark,
                )
            first_lines[key.value] = key.start_mark.line + 1
            _check_nodes(value, depth + 1)
