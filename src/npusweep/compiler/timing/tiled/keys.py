"""The keys of a device with `timing: tiled`."""

from collections.abc import Iterator
from typing import Any, Literal, Self, TypeVar, cast

from pydantic import Field

from npusweep.compiler.timing.mac_arrays.keys import (
    ArrayHardware,
    DetailedVectorRates,
    LayerByLayerHardware,
    StagedArray,
)
from npusweep.devices.device_section import DeviceSection
from npusweep.devices.operator_names import WrittenOperator
from npusweep.formats.field_types import Count, Efficiency, NonNegative, Positive, Share
from npusweep.ir.precision import Precision

_Section = TypeVar("_Section", bound=DeviceSection)


class TiledArray(StagedArray):
    """A MAC array that may be slower in matrix products than in convolutions."""

    matmul_outputs_per_cycle: Positive | None = None
    packs_groups: bool = False
    # A convolution's output pixels are padded to a multiple of this number, whatever the length of the rows.
    pixel_run: Count = 1
    # The fewest cycles in which the array finishes one block of a convolution's outputs.
    min_block_cycles: Count = 1
    # The array's speed in a matrix product with weights, and in a product of two activations. Each is a share
    # of the array's speed in a convolution.
    matmul_efficiency: Efficiency = 1.0
    activation_product_efficiency: Efficiency = 1.0


class TiledVectorRates(DetailedVectorRates):
    # The rate of an activation that is looked up in a table. Its time is added to the layer's, even when the
    # activation is fused. If this is empty, a look-up costs nothing.
    table: Positive | None = None
    # The rate at which the input of a strided or 3-D convolution is rearranged, so that the array sees a
    # plain convolution. If this is empty, the array reads such windows itself.
    gathering: Positive | None = None
    # The rate of elementwise work on a feature map of at most four channels, such as an input image.
    thin: Positive | None = None
    # The rates of a Transpose that changes the innermost axis, and of DepthToSpace and SpaceToDepth. They
    # default to `movement`.
    transpose: Positive | None = None
    pixel_shuffle: Positive | None = None


class TiledHardware(LayerByLayerHardware):
    """An NPU that runs each layer as a whole, in tiles that fit its SRAM."""

    FITTABLE_KEYS = (
        *LayerByLayerHardware.FITTABLE_KEYS,
        "array.matmul_outputs_per_cycle",
        "array.matmul_efficiency",
        "array.activation_product_efficiency",
        "vector_precision_rates.w8a16",
        "vector_precision_rates.fp16",
        "elements_per_cycle.broadcast",
        "elements_per_cycle.table",
        "elements_per_cycle.interpolation",
        "dram_burst_cycles",
        "channel_parameter_cycles",
        "softmax_overhead_cycles",
        "matmul_overhead_cycles",
    )

    array: TiledArray
    elements_per_cycle: TiledVectorRates
    vector_precision_rates: dict[Precision, Positive] = Field(default_factory=dict)
    on_one_core: tuple[Literal["convolution-table", "softmax"], ...] = ()
    on_several_cores: tuple[WrittenOperator, ...] = ()

    # The height, width and channels of the blocks in which every engine works on a feature map.
    tensor_block: tuple[Count, Count, Count] | None = None
    # The share of a layer's vector work that can hide behind its array's work, or the reverse.
    engine_overlap: Share = 1.0
    # The share of a spilled tensor that really leaves the chip, when layers are interleaved tile by tile.
    spilled_share: Efficiency = 1.0

    weight_buffer_kib: Positive | None = None
    sram_burst_cycles: NonNegative = 0
    dram_burst_cycles: NonNegative = 0
    channel_parameter_cycles: NonNegative = 0
    softmax_overhead_cycles: NonNegative = 0
    matmul_overhead_cycles: NonNegative = 0
    row_overhead_cycles: NonNegative = 0
    step_overhead_cycles: NonNegative = 0

    def idle_key_candidates(self) -> Iterator[tuple[str, str]]:
        yield from super().idle_key_candidates()
        if self.array.dataflow != "channel-parallel":
            yield "array.min_block_cycles", f"the array is {self.array.dataflow}"

    def shares_among_cores(self, op: str) -> bool:
        return self.cores == 1 or not self.on_several_cores or op in self.on_several_cores

    @classmethod
    def like(cls, other: ArrayHardware) -> Self:
        """Return tiled hardware that copies the keys which `other` also has.

        The remaining keys keep their defaults.
        """
        return _converted(
            other,
            cls,
            array=_converted(other.array, TiledArray),
            elements_per_cycle=_converted(other.elements_per_cycle, TiledVectorRates),
        )


def _converted(section: DeviceSection, schema: type[_Section], **replaced: Any) -> _Section:
    shared = {key: value for key, value in section if key in schema.model_fields}
    return cast(_Section, schema.model_construct(**shared | replaced))
