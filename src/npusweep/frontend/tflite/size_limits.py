"""Limit the time and memory that a TFLite file can take, since a damaged count or size can be anything."""

from dataclasses import dataclass
from math import prod

from npusweep.errors import ModelError
from npusweep.frontend.tflite.contents import Shape

# The most memory that a file's constants may take, as a multiple of the file's size. Sparse weights, packed
# weights and zero-filled state are larger in memory than in the file.
MAX_EXPANSION = 256
_ALWAYS_ALLOWED_BYTES = 2**24


@dataclass
class FileLimits:
    """The size limits on a model, with counts of the nodes and bytes that one TFLite file has used so far."""

    max_nodes: int
    max_nesting: int
    max_rank: int
    max_elements: int
    file_bytes: int
    _nodes: int = 0
    _expanded_bytes: int = 0

    def check_shape(self, shape: Shape, subject: str) -> None:
        if len(shape) > self.max_rank:
            raise ModelError(f"{subject} has {len(shape):,} dimensions, over the limit of {self.max_rank}.")
        if min(shape, default=0) < 0:
            raise ModelError(f"{subject} has a negative size in its shape, {list(shape)}.")
        if prod(size for size in shape if size) > self.max_elements:
            raise ModelError(f"{subject} is {list(shape)}, over the limit of {self.max_elements:,} elements.")

    def check_operators(self, count: int, subject: str = "the model") -> None:
        if count > self.max_nodes:
            raise ModelError(
                f"{subject} has {count:,} operators, over the limit of {self.max_nodes:,} nodes."
            )

    def count_node(self) -> None:
        self._nodes += 1
        if self._nodes > self.max_nodes:
            raise ModelError(f"as ONNX, the model is over the limit of {self.max_nodes:,} nodes.")

    def count_expansion(self, size_bytes: int, subject: str) -> None:
        """Count memory that is about to be allocated for a constant, and raise `ModelError` over the limit.

        Call this before allocating any array that is not just a view of the file's bytes.
        """
        self._expanded_bytes += size_bytes
        if self._expanded_bytes > max(_ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * self.file_bytes):
            raise ModelError(
                f"with {subject}, the model's constants take {self._expanded_bytes:,} bytes, "
                f"over the limit of {MAX_EXPANSION} times the file's size."
            )
