"""The keys of a device with `timing: blocks`."""

from collections.abc import Iterator
from typing import Self

from pydantic import Field, model_validator

from npusweep.compiler.timing.mac_arrays.keys import LayerByLayerHardware, VectorRates
from npusweep.devices.device_section import DeviceSection
from npusweep.devices.hardware import OperationRules
from npusweep.formats.field_types import Count, NonNegative, Positive
from npusweep.formats.section import key_error


class Port(DeviceSection):
    """The NPU's port to one memory.

    A transfer that is shorter than a burst takes as long as a whole burst.
    """

    burst_bytes: Count = 1
    read_latency_cycles: NonNegative = 0
    write_latency_cycles: NonNegative = 0
    # The most bytes that one stream can have in flight. Divided by the latency, this limits the stream's
    # rate.
    read_bytes_in_flight: Positive | None = None
    write_bytes_in_flight: Positive | None = None


class StreamLimits(DeviceSection):
    """The most bytes in flight for each kind of read, if its own buffer is a tighter limit than the port."""

    activations: Positive | None = None
    weights: Positive | None = None
    scales: Positive | None = None


class Blocks(DeviceSection):
    """The limits on the blocks in which the NPU computes an operation.

    A block's inputs and partial sums must fit the NPU's internal buffers. The block's size then decides how
    often the inputs and the weights are fetched.
    """

    # The largest block of outputs, as (height, width, channels).
    largest: tuple[Count, Count, Count]
    # The ways in which one core's buffers can be divided, each as (KiB for inputs, KiB for partial sums).
    buffers_kib: tuple[tuple[Positive, Positive], ...] = Field(min_length=1)
    double_buffers_windows: bool = True
    # Whether an input with few channels is buffered and read as if it filled a whole reduction step.
    pads_inputs: bool = False
    # A kernel with a longer side than this takes several passes over the input.
    kernel_side: Count = 8
    # A stride above `max_stride` takes one operation per output position. A dilation above `max_dilation`
    # takes a larger kernel that is filled with zeros.
    max_stride: Count = 3
    max_dilation: Count = 2
    # The largest block of an elementwise operation, as (rows, columns, bytes).
    elementwise: tuple[Count, Count, Count]
    rereads_broadcasts: bool = False
    transposes_by_dma: bool = False
    # If the DMA engine doesn't transpose, the output stage does, and writes this many bytes at a time.
    transposed_run_bytes: Count = 16
    sram: Port = Field(default_factory=Port)
    off_chip: Port = Field(default_factory=Port)
    streams: StreamLimits = Field(default_factory=StreamLimits)


class BlockVectorRates(VectorRates):
    """Vector rates that tell the output stage's functions apart."""

    multiply: Positive | None = None
    widening_multiply: Positive | None = None
    divide: Positive | None = None
    # The rate of arithmetic on 32-bit operands.
    wide: Positive | None = None


class BlockHardware(LayerByLayerHardware):
    """An NPU that works through each operation one block of outputs at a time."""

    elements_per_cycle: BlockVectorRates
    blocks: Blocks

    @model_validator(mode="after")
    def _array_is_channel_parallel(self) -> Self:
        if self.array.dataflow != "channel-parallel":
            raise key_error(
                ("array", "dataflow"), "the timing model `blocks` needs a channel-parallel array."
            )
        return self

    def idle_key_candidates(self) -> Iterator[tuple[str, str]]:
        yield from super().idle_key_candidates()
        yield "array.accumulators", "`blocks.buffers_kib` gives the room for partial sums"
        yield "elements_per_cycle.reduction", "a reduction runs on the pooling engine or the MAC array"
        if self.blocks.transposes_by_dma:
            yield "blocks.transposed_run_bytes", "the DMA engine transposes"

    @property
    def operation_rules(self) -> OperationRules:
        blocks = self.blocks
        return OperationRules(blocks.max_stride, blocks.max_dilation, blocks.transposes_by_dma)
