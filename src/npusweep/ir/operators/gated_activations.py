"""The patterns of SiLU and Mish, and the one function that matches them.

    SiLU(x) = x × Sigmoid(x)            ONNX calls this operator Swish
    Mish(x) = x × Tanh(Softplus(x))

The second factor is called the gate. Freezing looks for these patterns among ONNX nodes, and the compiler
among the groups of a plan. So the matcher works on any type of tensor, and its caller says how to follow a
tensor back to its producer.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeVar

_Tensor = TypeVar("_Tensor")

# The operators of each activation's gate in execution order, by the activation's ONNX name.
GATES: Mapping[str, tuple[str, ...]] = {"Swish": ("Sigmoid",), "Mish": ("Softplus", "Tanh")}


def gated_products(
    gate_ops: Sequence[str],
    factors: Sequence[_Tensor],
    input_of: Callable[[_Tensor, str], _Tensor | None],
    origin_of: Callable[[_Tensor], object],
) -> Iterator[tuple[_Tensor, _Tensor]]:
    """Yield a Mul's two `factors` as (x, gate), in each order in which the gate is `gate_ops` applied to x.

    `input_of(tensor, op)` returns the input of the tensor's producer if that producer is the operator `op`,
    and otherwise None. `origin_of` returns equal results for two tensors that count as the same x, such as
    two dequantised copies of one tensor.
    """
    first, second = factors
    for x, gate in ((first, second), (second, first)):
        tensor: _Tensor | None = gate
        for op in reversed(gate_ops):
            tensor = None if tensor is None else input_of(tensor, op)
        if tensor is not None and origin_of(tensor) == origin_of(x):
            yield x, gate
