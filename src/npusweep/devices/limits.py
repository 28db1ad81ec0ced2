"""The `limits` key of a device file: the limits within which an operator must stay to run on the NPU."""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from npusweep.devices.device_section import DeviceSection
from npusweep.devices.operator_names import WIDER_ENTRIES, LimitedOperator
from npusweep.formats.field_types import Count, Positive
from npusweep.ir.operators.table import CATEGORY_OF
from npusweep.ir.precision import Precision

NumberKind = Literal["float", "quantised", "index"]
Axis = Literal["batch", "channels", "height", "width"]
# ONNX's names for a Resize's `coordinate_transformation_mode` and `nearest_mode`.
Coordinates = Literal[
    "half_pixel",
    "half_pixel_symmetric",
    "pytorch_half_pixel",
    "tf_half_pixel_for_nn",
    "align_corners",
    "asymmetric",
    "tf_crop_and_resize",
]
Rounding = Literal["round_prefer_floor", "round_prefer_ceil", "floor", "ceil"]


def _ascending(bounds: tuple[float | None, float | None]) -> tuple[float | None, float | None]:
    low, high = bounds
    if low is not None and high is not None and low > high:
        raise ValueError(f"a range gives its lowest value first, but {low:g} is above {high:g}.")
    return bounds


ClipRange = Annotated[tuple[float | None, float | None], AfterValidator(_ascending)]


class ResizeForm(DeviceSection):
    """One kind of Resize that the NPU can run. A key that is left empty allows any value."""

    modes: tuple[Literal["nearest", "linear", "cubic"], ...] = ()
    coordinates: tuple[Coordinates, ...] = ()
    roundings: tuple[Rounding, ...] = ()
    scales: tuple[Positive, ...] = ()
    max_scale: Positive | None = None
    equal_scales: bool = False
    whole_scales: bool = False
    max_input_side: Count | None = None
    max_output_side: Count | None = None


class OperatorForm(DeviceSection):
    """The limits that an operator must stay within to run in one form. Pairs are (height, width)."""

    max_kernel: tuple[Count, Count] | None = None
    max_padded_kernel: tuple[Count, Count] | None = None
    max_taps: Count | None = None
    max_stride: tuple[Count, Count] | None = None
    any_stride_unpadded: bool = False
    strides: tuple[Count, ...] = ()
    max_padding: Annotated[int, Field(ge=0)] | None = None
    max_dilation: Count | None = None
    equal_dilation: bool = False
    ceil_mode: bool = True
    counts_padding: bool = False
    square_kernel: bool = False

    max_bits: Count | None = None
    types: tuple[NumberKind, ...] = ()
    max_rank: Count | None = None
    counts_unit_axes: bool = False
    max_batch: Count | None = None
    max_channels: Count | None = None
    channel_multiple: Count | None = None
    width_multiple: Count | None = None
    max_pixels: Count | None = None
    max_width: Count | None = None
    max_output_channels: Count | None = None
    max_dilated_channels: Count | None = None
    max_groups: Count | None = None
    max_depth: Count | None = None
    max_rows: Count | None = None

    axes: tuple[Axis, ...] = ()
    channels_only_if_flat: bool = False
    keeps_axes: bool = False
    max_axis_length: Count | None = None
    max_step: Count | None = None
    max_index_rank: Count | None = None
    max_directions: Count | None = None
    max_merged_rank: Count | None = None
    permutations: tuple[tuple[Annotated[int, Field(ge=0)], ...], ...] = ()
    pad_modes: tuple[Literal["constant", "reflect", "edge", "wrap"], ...] = ()
    changed_axes: tuple[Axis, ...] = ()
    max_changed_axes: Annotated[int, Field(ge=0)] | None = None
    only_broadcasts: bool = False

    only_before: tuple[LimitedOperator, ...] = ()
    only_after: tuple[LimitedOperator, ...] = ()
    not_after: tuple[LimitedOperator, ...] = ()

    constant_weights: bool = False
    constant_second_operand: bool = False
    no_broadcast_constant: bool = False
    ranges: tuple[ClipRange, ...] = ()
    exponents: tuple[float, ...] = ()
    resizes: tuple[ResizeForm, ...] = ()


class OperatorLimits(OperatorForm):
    """The forms in which the NPU runs an operator: the one that these keys describe, or any of the others."""

    other_forms: tuple[OperatorForm, ...] = ()
    # The precision in which the NPU always runs this operator, whatever the model's precision.
    precision: Precision | None = None


_WINDOWED = ("convolution", "pooling")
_ALONG_AXES = ("softmax", "reduction", "normalization", "movement")
# The categories of operator that each limit is checked on. Any other limit is checked on every operator.
_CATEGORIES_OF_LIMIT: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("max_kernel", "max_padded_kernel", "max_taps", "max_padding"), _WINDOWED),
    **dict.fromkeys(("max_stride", "any_stride_unpadded", "strides"), _WINDOWED),
    **dict.fromkeys(("max_dilation", "equal_dilation"), _WINDOWED),
    **dict.fromkeys(("axes", "channels_only_if_flat", "max_axis_length"), _ALONG_AXES),
    "keeps_axes": ("reduction",),
    **dict.fromkeys(("ceil_mode", "counts_padding", "square_kernel"), ("pooling",)),
    **dict.fromkeys(("max_merged_rank", "permutations", "pad_modes", "only_broadcasts"), ("movement",)),
    **dict.fromkeys(("max_dilated_channels", "max_groups"), ("convolution",)),
    "max_depth": ("convolution", "matmul"),
    "max_rows": ("matmul", *_ALONG_AXES),
    "max_step": ("movement",),
    "max_directions": ("recurrent",),
    "ranges": ("activation",),
    "exponents": ("elementwise",),
    "resizes": ("resize",),
}


def inapplicable_limits(entry: str, limits: OperatorLimits) -> list[str]:
    """Return the keys of an entry under `limits` that are never checked on its operator or category."""
    category = WIDER_ENTRIES[entry][1] if entry in WIDER_ENTRIES else CATEGORY_OF.get(entry, entry)
    return [
        key
        for key, categories in _CATEGORIES_OF_LIMIT.items()
        if key in limits.model_fields_set and category not in categories
    ]
