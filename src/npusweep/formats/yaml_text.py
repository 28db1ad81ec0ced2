"""Write keys for a user to paste into a sweep file."""

import re
from collections.abc import Mapping
from math import inf

import yaml

# Any other text is quoted, since PyYAML and `yaml_tree` disagree on what is a number.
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
    """One line for each key, so that the lines need only be indented like the entry's other keys."""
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
