"""Read the code blocks, the prose and the commands of a page of the manual."""

import re
import shlex
import textwrap
from pathlib import Path
from typing import NamedTuple

FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


class Block(NamedTuple):
    place: str
    language: str
    text: str


def blocks_of(page):
    text = page.read_text(encoding="utf-8")
    for match in FENCE.finditer(text):
        line = text.count("\n", 0, match.start()) + 1
        yield Block(f"{page.name}:{line}", match[1], textwrap.dedent(match[2]))


def prose_of(page):
    return FENCE.sub("", page.read_text(encoding="utf-8"))


def commands_in(block):
    """Yield the arguments of each npusweep command in a code block."""
    for line in block.text.replace("\\\n", " ").splitlines():
        for command in re.split(r"&&|\|", line.partition(" #")[0]):
            words = shlex.split(command.partition(" > ")[0])
            if words and Path(words[0]).name == "npusweep":
                yield words[1:]
