"""Match a class or a glob, each of which can stand for several devices wherever a sweep names one."""

from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import get_args

from npusweep.devices.device_class import DeviceClass
from npusweep.formats.typed_names import fold_key, suggestion

CLASSES: tuple[DeviceClass, ...] = get_args(DeviceClass)


def class_named(text: str) -> DeviceClass | None:
    return next((one for one in CLASSES if one == fold_key(text)), None)


def is_glob(text: str) -> bool:
    return "*" in text or "?" in text


def is_file_name(text: str) -> bool:
    return text.lower().endswith((".yaml", ".yml")) or "/" in text or "\\" in text


def with_literal_brackets(glob: str) -> str:
    """Escape a glob's brackets, because they are part of names such as `eyeriss[sram_kib=256]`."""
    return glob.replace("[", "[[]")


def matches(glob: str, name: str) -> bool:
    return fnmatchcase(fold_key(name), with_literal_brackets(fold_key(glob)))


def glob_suggestion(glob: str, names: Iterable[str]) -> str:
    """Suggest a similar glob that matches the start of some name, or return "" if none is similar."""
    length = len(glob.replace("?", "*").partition("*")[0])
    return suggestion(glob, (f"{name[:length]}*" for name in names)) if length else ""
