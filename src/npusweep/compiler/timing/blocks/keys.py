"""The part of a device file for an NPU that works through a layer one block of outputs at a time."""

from pydantic import Field

from npusweep.formats.field_types import Count, NonNegative, Positive
from npusweep.formats.section import Section


class Port(Section):
    """How the NPU reaches one memory. A shorter transfer than a burst takes as long as a whole one."""

    burst_bytes: Count = 1
    read_latency_cycles: NonNegative = 0
    write_latency_cycles: NonNegative = 0
    # What one stream can have under way. Over the latency, it caps that stream's rate.
    read_bytes_in_flight: Positive | None = None
    write_bytes_in_flight: Positive | None = None


class Streams(Section):
    """The bytes that each kind of read can have under way, where its own buffer is the limit."""

    activations: Positive | None = None
    weights: Positive | None = None
    scales: Positive | None = None


class Blocks(Section):
    """A block's inputs and sums must fit the NPU's own buffers, which decides how often each is fetched."""

    # Height, width, channels.
    largest: tuple[Count, Count, Count]
    # The ways in which one core's buffers can be shared out, each as inputs, sums.
    buffers_kib: tuple[tuple[Positive, Positive], ...] = Field(min_length=1)
    double_buffers_windows: bool = True
    # Whether an input with few channels takes the room, and the reads, of a whole reduction step.
    pads_inputs: bool = False
    # A larger kernel takes several passes over the input.
    kernel_side: Count = 8
    # Past these, a window takes one operation for each position, or a kernel filled with zeros.
    max_stride: Count = 3
    max_dilation: Count = 2
    # Rows, columns, bytes.
    elementwise: tuple[Count, Count, Count]
    rereads_broadcasts: bool = False
    transposes_by_dma: bool = False
    # Otherwise the output stage transposes, and writes this much at a time.
    transposed_run_bytes: Count = 16
    sram: Port = Field(default_factory=Port)
    off_chip: Port = Field(default_factory=Port)
    streams: Streams = Field(default_factory=Streams)
