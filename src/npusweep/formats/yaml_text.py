"""Format keys and values as YAML that a user can paste into a sweep file."""

import re
from collections.abc import Mapping
from math import inf

import yaml

# Matches the strings that are safe to write without quotes. All other strings are quoted, because PyYAML's
# writer and our reader (`yaml_tree`) disagree on which text is a number.
_PLAIN = re.compile(r"(?!(true|false|null)$)[a-z_/][\w/.-]*", re.IGNORECASE | re.ASCII)


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    str,
    lambda dumper, text: dumper.represent_scalar(
        dumper.DEFAULT_SCALAR_TAG, text, style=None if _PLAIN.fullmatch(text) else '"'
    ),
)


def entry_lines(entry: Mapping[str, object]) -> str:
    """Return the mapping as YAML with one line per key, so that a user only has to indent the lines."""
    mappings = (
        yaml.dump(
            {key: value},
            None,
            _Dumper,
            default_flow_style=True,
            sort_keys=False,
            width=inf,
            allow_unicode=True,
        )
        for key, value in entry.items()
    )
    return "\n".join(text.strip()[1:-1] for text in mappings)
