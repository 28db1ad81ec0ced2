"""Keep a weight's stored type and share of zeros through the operators that are precomputed on it."""

from collections.abc import Sequence
from dataclasses import replace
from math import prod

from npusweep.ir.graph.compute_graph import Tensor
from npusweep.ir.graph.number_types import is_quantised
from npusweep.ir.graph.repeated_weights import origin_of
from npusweep.ir.lowering.sparsity import mean_share
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import entry_of, plain_operator

# The traits of operators whose result holds only elements of their first input (of all inputs, for Concat).
_SELECTING = (Trait.REARRANGES, Trait.LOOKS_UP)


def as_stored(result: Tensor, op: str, inputs: Sequence[Tensor], block_scale_bytes: int = 0) -> Tensor:
    """Return the result of an operator on constants, with its stored type and its share of zeros.

    `block_scale_bytes` is the size of the scales and zero points of a blocked DequantizeLinear.
    """
    if not inputs:
        return result
    op, traits, source = plain_operator(op), entry_of(op).traits, inputs[0]
    if origin := origin_of(result, op, inputs):
        result = replace(result, origin=origin)
    if Trait.SCALES in traits and "float" in result.dtype:
        return _scaled_weight(result, op, inputs)
    sources = inputs if op == "Concat" else inputs[:1]
    if result.zero_share != (share := mean_share((one.zero_share, one.elements) for one in sources)):
        result = replace(result, zero_share=share)
    widens = Trait.CASTS in traits and "float" in result.dtype and source.bits < result.bits
    keeps_values = op in ("DequantizeLinear", "Expand", "Tile") or not traits.isdisjoint(_SELECTING)
    if not (keeps_values or (widens and source.dtype != "bool")):
        return result
    if any(other.dtype != source.dtype for other in sources):
        return result
    elements = sum(tensor.elements for tensor in sources)
    scale_bytes = sum(tensor.scale_bytes for tensor in sources) * result.elements // max(1, elements)
    return replace(result, dtype=source.dtype, scale_bytes=scale_bytes + block_scale_bytes)


def _scaled_weight(result: Tensor, op: str, inputs: Sequence[Tensor]) -> Tensor:
    """Return the result of scaling or shifting a weight, keeping the weight's type if that is quantised.

    Some exporters write a Cast, a Sub and a Mul in place of DequantizeLinear.
    """
    source, *factors = sorted(inputs, key=lambda tensor: -tensor.elements)
    is_scaled = all(factor.elements < source.elements for factor in factors)
    if is_quantised(source.dtype) and is_scaled and source.elements == result.elements:
        return replace(result, dtype=source.dtype, zero_share=source.zero_share)
    if op == "Mul" and (shares := [one.zero_share for one in inputs if one.zero_share is not None]):
        # Pruning tools leave a weight as its dense values times a mask.
        return replace(result, zero_share=1 - prod(1 - share for share in shares))
    return replace(result, zero_share=source.zero_share)
