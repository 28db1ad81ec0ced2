"""The precisions that a model can be costed in. Each gives weights one width and activations another."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

from npusweep.errors import ConfigError
from npusweep.formats.typed_names import suggestion

Precision = Literal["int8", "w8a16", "w4a16", "int16", "fp16", "fp32"]


class Widths(NamedTuple):
    """The 16-bit activations beside narrower weights are integers on some chips and floats on others."""

    activation_bits: int
    weight_bits: int
    is_float: bool = False

    @property
    def activation_bytes(self) -> int:
        return self.activation_bits // 8

    @property
    def name(self) -> str:
        """A precision's, or one made like theirs, such as `w4a8`."""
        named = (precision for precision, widths in WIDTHS.items() if widths == self)
        return next(named, f"w{self.weight_bits}a{self.activation_bits}")

    def holds(self, other: "Widths") -> bool:
        return all(mine >= theirs for mine, theirs in zip(self, other, strict=True))


WIDTHS: dict[Precision, Widths] = {
    "int8": Widths(8, 8),
    "w8a16": Widths(16, 8),
    "w4a16": Widths(16, 4),
    "int16": Widths(16, 16),
    "fp16": Widths(16, 16, is_float=True),
    "fp32": Widths(32, 32, is_float=True),
}


def narrowest(wanted: Widths, among: Iterable[Precision]) -> Precision | None:
    """Of the precisions that hold these widths, the one with the narrowest activations, then weights."""
    return min((one for one in among if WIDTHS[one].holds(wanted)), key=WIDTHS.__getitem__, default=None)


def precision_named(text: str) -> Precision:
    """In any letter case. Raises `ConfigError`."""
    for precision in WIDTHS:
        if precision == str(text).strip().casefold():
            return precision
    raise ConfigError(f"unknown precision {text!r}: use {', '.join(WIDTHS)}.{suggestion(str(text), WIDTHS)}")
