"""Estimate the share of a weight's values that are zero after quantisation, which decides how it compresses.

The estimate uses a sample of at most about 260,000 values. The sample is the same wherever the weight is
stored, and whichever of its axes has the output channels.
"""

import math
import mmap
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

import numpy as np
import onnx_ir as ir
from numpy.typing import NDArray

from npusweep.ir.lowering.output_channels import Channels
from npusweep.ir.shapes.facts import NumpyArray
from npusweep.ir.shapes.onnx_values import is_unread, tensor_shape

# A smaller weight is not sampled: it says too little about a distribution, and takes no time to load.
_FEWEST_VALUES = 256
_SAMPLED_ROWS = 64
# A long row is sampled in runs of adjacent values, so that a regular pruning pattern is not distorted.
_SAMPLED_RUNS, _RUN_LENGTH = 512, 256
# Sampling a column reads every row, so a weight larger than this is sampled and rounded by its stored rows.
_MOST_VALUES_READ_ACROSS = 1 << 22
# The key in a lazily computed tensor's `meta` that holds its `Derivation`.
DERIVATION = "npusweep.derivation"


class Derivation(NamedTuple):
    """The source weights that a lazily computed tensor rearranges or scales."""

    sources: tuple[ir.TensorProtocol, ...]
    # Whether the tensor is cheap to compute. If it is not, its sources are sampled instead.
    is_cheap: bool
    # The source axis of each of the tensor's axes. It is empty if the axes keep their order.
    order: tuple[int, ...] = ()


def zero_share(tensor: ir.TensorProtocol, bits: int = 8, channels: Channels | None = None) -> float | None:
    """Return the share of a weight's values that are zero, or None if it is unreadable, tiny or uniform.

    Floats are rounded to int8 per output channel, and the channels lie along the first axis by default. A
    tensor of bytes may pack several values of `bits` bits into each byte.
    """
    shape, dtype = tensor_shape(tensor), tensor.dtype
    if len(shape) < 2 or math.prod(shape) < _FEWEST_VALUES:
        return None
    if not (dtype.is_floating_point() or dtype.is_integer() or dtype == ir.DataType.BOOL):
        return None
    if channels is None or dtype.is_integer() or math.prod(shape) > _MOST_VALUES_READ_ACROSS:
        channels = Channels.along(shape, 0)
    if not is_unread(tensor):
        return _share_in(_sample(tensor, channels), dtype, bits)
    derivation: Derivation | None = tensor.meta.get(DERIVATION)
    if derivation and not derivation.is_cheap:
        return mean_share(
            (zero_share(source, bits, _in_source(channels, shape, source, derivation.order)), source.size)
            for source in derivation.sources
        )
    try:
        if isinstance(tensor, ir.ExternalTensor):
            return _share_in(_sample_of_file(tensor, channels), dtype, bits)
        with _unmapping(list(_files_behind(tensor))):
            return _share_in(_sample(tensor, channels), dtype, bits) if derivation else None
    except (OSError, ValueError):
        # The weights file is missing. Lowering needs only the shapes, and the result's notes report it.
        return None


def mean_share(parts: Iterable[tuple[float | None, int]]) -> float | None:
    """Return the share of zeros in concatenated parts, given each part's share (None if unknown) and size."""
    known = [(share, size) for share, size in parts if share is not None and size]
    if len({share for share, _ in known}) < 2:
        return known[0][0] if known else None
    return sum(share * size for share, size in known) / sum(size for _, size in known)


def _in_source(
    channels: Channels, shape: Sequence[int], source: ir.TensorProtocol, order: Sequence[int]
) -> Channels | None:
    if not order and source.size == math.prod(shape):
        return channels
    return channels.in_source(shape, tensor_shape(source), order or range(len(shape)))


def _share_in(sample: NumpyArray, dtype: ir.DataType, bits: int) -> float | None:
    if dtype == ir.DataType.UINT8 and bits < 8:
        sample = np.hstack([(sample >> shift) % (1 << bits) for shift in range(0, 8, bits)])
    sample = sample.astype(np.float32)
    if not np.isfinite(sample).all() or sample.min() == sample.max():
        return None
    if dtype.is_integer():
        # The most common value is taken to be the zero point.
        return float(np.unique(sample, return_counts=True)[1].max() / sample.size)
    sizes = np.abs(sample)
    return float(np.mean(sizes <= sizes.max(axis=1, keepdims=True) / 254))


def _sampled_rows(count: int) -> slice:
    return slice(None, None, max(1, count // _SAMPLED_ROWS))


def _sampled_columns(rows: int, columns: int) -> slice | NDArray[np.int64]:
    runs = _SAMPLED_RUNS // min(rows, _SAMPLED_ROWS)
    if columns <= runs * _RUN_LENGTH:
        return slice(None)
    starts = np.arange(runs) * (columns // runs)
    return np.add.outer(starts, np.arange(_RUN_LENGTH)).ravel()


def _sample(tensor: ir.TensorProtocol, channels: Channels) -> NumpyArray:
    """Return a sample of the tensor's values, with one row for each sampled output channel."""
    rows = tensor.numpy().reshape(-1, *channels).swapaxes(0, 1)[_sampled_rows(channels.number)]
    return rows.reshape(len(rows), -1)[:, _sampled_columns(channels.number, rows[0].size)]


def _sample_of_file(tensor: ir.ExternalTensor, channels: Channels) -> NumpyArray:
    """Read the same elements as `_sample`, directly from the weights file.

    Going through onnx-ir would unpack the whole tensor if its type has fewer than 8 bits.
    """
    (rows, stride), width_bits = channels, tensor.dtype.bitwidth
    columns = tensor.size // rows
    outer, inner = np.divmod(np.arange(columns)[_sampled_columns(rows, columns)], stride)
    positions = np.add.outer(np.arange(rows)[_sampled_rows(rows)] * stride, outer * rows * stride + inner)
    as_bytes = ir.ExternalTensor(
        tensor.location,
        tensor.offset,
        tensor.nbytes,
        ir.DataType.UINT8,
        shape=ir.Shape([tensor.nbytes]),
        name=tensor.name or "",
        base_dir=tensor.base_dir,
    )
    with _unmapping([as_bytes]):
        elements = _elements_at(positions, as_bytes, width_bits, is_scattered=stride == columns)
        return elements.view(tensor.dtype.numpy())


def _elements_at(
    positions: NDArray[np.int64], as_bytes: ir.ExternalTensor, width_bits: int, *, is_scattered: bool
) -> NumpyArray:
    """Return the raw bits of the elements at `positions`, each as an unsigned integer of whole bytes.

    ONNX packs narrow elements into a byte from the lowest bit up.
    """
    content = as_bytes.numpy()
    if is_scattered and as_bytes.raw is not None and hasattr(mmap, "MADV_RANDOM"):
        # The operating system's read-ahead would fetch most of the file from disk.
        as_bytes.raw.madvise(mmap.MADV_RANDOM)
    if width_bits >= 8:
        return content.view(f"<u{width_bits // 8}")[positions]
    first_bytes, shifts = np.divmod(positions * width_bits, 8)
    pairs = content[first_bytes] | content.take(first_bytes + 1, mode="clip").astype(np.uint16) << 8
    return np.asarray((pairs >> shifts) % (1 << width_bits), np.uint8)


def _files_behind(tensor: ir.TensorProtocol) -> Iterator[ir.ExternalTensor]:
    """Yield the external tensors that computing `tensor` would map into memory."""
    if isinstance(tensor, ir.ExternalTensor) and tensor.raw is None:
        yield tensor
    elif derivation := tensor.meta.get(DERIVATION):
        for source in derivation.sources:
            yield from _files_behind(source)


@contextmanager
def _unmapping(tensors: Sequence[ir.ExternalTensor]) -> Iterator[None]:
    """Release the tensors' memory maps when the block ends.

    Each map holds a file descriptor and its pages, and a model may have thousands of tensors.
    """
    yield
    for tensor in tensors:
        # A map can't be closed while an array still refers to it, so such a map stays open.
        with suppress(BufferError):
            tensor.release()
