"""How many of a weight's values are zero once it is quantised, which decides how well it compresses.

The share comes from a bounded sample, which is the same wherever the weight is stored, and whichever of
its axes has the output channels.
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

# Fewer values say too little about a distribution, and take no time to load either way.
_FEWEST_VALUES = 256
_SAMPLED_ROWS = 64
# A longer row is sampled in runs of neighbours, so that a regular pattern of pruning shows as it is.
_SAMPLED_RUNS, _RUN_LENGTH = 512, 256
# Sampling a column reads every row. A larger weight is sampled and rounded by its stored rows instead.
_MOST_VALUES_READ_ACROSS = 1 << 22
# The key of a deferred tensor's `Derivation` in its `meta`.
DERIVATION = "npusweep.derivation"


class Derivation(NamedTuple):
    """The weights that a deferred tensor rearranges or scales."""

    sources: tuple[ir.TensorProtocol, ...]
    # Whether it is cheap to compute. Otherwise its sources are sampled in its place.
    is_cheap: bool
    # For each of its axes, the axis of the sources that it comes from. Empty if they keep their order.
    order: tuple[int, ...] = ()


def zero_share(tensor: ir.TensorProtocol, bits: int = 8, channels: Channels | None = None) -> float | None:
    """None for weights that are unreadable, tiny or all alike.

    Floats are rounded to int8 for each output channel, which by default lie along the first axis.
    A tensor of bytes may hold several values of fewer `bits` in each.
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
        # Shapes can be had from a model whose weights file is absent. The result's notes then say so.
        return None


def mean_share(parts: Iterable[tuple[float | None, int]]) -> float | None:
    """The share of zeros in parts that are joined, given each part's share, if known, and its size."""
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
        # The commonest value stands for the zero point.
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
    """A row for each sampled output channel."""
    rows = tensor.numpy().reshape(-1, *channels).swapaxes(0, 1)[_sampled_rows(channels.number)]
    return rows.reshape(len(rows), -1)[:, _sampled_columns(channels.number, rows[0].size)]


def _sample_of_file(tensor: ir.ExternalTensor, channels: Channels) -> NumpyArray:
    """The same elements as `_sample` takes. onnx-ir would unpack the whole of a tensor of under 8 bits."""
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
    """Each element's bits, as an item of whole bytes. ONNX packs narrow elements from the lowest bit up."""
    content = as_bytes.numpy()
    if is_scattered and as_bytes.raw is not None and hasattr(mmap, "MADV_RANDOM"):
        # Reading ahead would fetch most of the file from disk.
        as_bytes.raw.madvise(mmap.MADV_RANDOM)
    if width_bits >= 8:
        return content.view(f"<u{width_bits // 8}")[positions]
    first_bytes, shifts = np.divmod(positions * width_bits, 8)
    pairs = content[first_bytes] | content.take(first_bytes + 1, mode="clip").astype(np.uint16) << 8
    return np.asarray((pairs >> shifts) % (1 << width_bits), np.uint8)


def _files_behind(tensor: ir.TensorProtocol) -> Iterator[ir.ExternalTensor]:
    """The external tensors that computing this one would map into memory."""
    if isinstance(tensor, ir.ExternalTensor) and tensor.raw is None:
        yield tensor
    elif derivation := tensor.meta.get(DERIVATION):
        for source in derivation.sources:
            yield from _files_behind(source)


@contextmanager
def _unmapping(tensors: Sequence[ir.ExternalTensor]) -> Iterator[None]:
    """Each mapped tensor holds a file descriptor and its pages, and a model may have thousands."""
    yield
    for tensor in tensors:
        # A map that something else still views stays open.
        with suppress(BufferError):
            tensor.release()
