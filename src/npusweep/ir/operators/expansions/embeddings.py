"""Expansions of the operators that look rows up in a table."""

from npusweep.ir.operators.expansions.expander import Expander, Term, resized
from npusweep.ir.operators.expansions.matrix_products import PACKED_TYPES
from npusweep.ir.operators.expansions.normalisations import normalised
from npusweep.ir.operators.expansions.pointwise import added
from npusweep.ir.shapes.facts import Fact, element_type


def gather_block_quantized(e: Expander) -> list[Term]:
    stored = e.input(0)
    shape, dtype = stored.shape, stored.dtype
    if dtype == element_type("UINT8"):
        # Values of fewer than 8 bits are packed into bytes along the last axis.
        if (bits := e.number("bits", 4)) not in PACKED_TYPES:
            raise ValueError(f"the attribute 'bits' is {bits}, but must be 2, 4 or 8")
        shape, dtype = resized(shape, -1, shape[-1] * (8 // bits)), element_type(PACKED_TYPES[bits])
    table = e.packed(0, shape, dtype, 2, 3)
    return [e.op("Gather", table, e.input(1), dtype=e.input(2).dtype, axis=e.number("gather_axis", 0))]


def torch_embedding(e: Expander) -> list[Term]:
    return [e.op("Gather", e.input(0), e.input(1))]


def embed_layer_norm(e: Expander, *, quantised: bool = False) -> list[Term]:
    """Expand BERT's embedding layer: word, position and segment embeddings, summed and normalised."""
    words, positions = e.input(0), e.input(3)
    batch, length = words.shape
    dtype = element_type("FLOAT") if quantised else positions.dtype
    total = e.op("Gather", e.input(2), words, dtype=dtype)
    if ids := None if quantised else e.optional(8):
        rows = e.op("Gather", positions, ids, label="positions", dtype=dtype)
    else:
        rows = e.view(positions, resized(positions.shape, 0, length))
    total = added(e, total, rows, "add_positions")
    if segments := e.optional(1):
        rows = e.op("Gather", e.input(4), segments, label="segments", dtype=dtype)
        total = added(e, total, rows, "add_segments")
    result = normalised(e, "LayerNormalization", total, e.input(5), e.input(6), label="norm")[0]
    lengths = Term(Fact(element_type("INT32"), (batch,)))
    if mask := e.optional(7):
        lengths = e.op("ReduceSum", mask, label="mask", axes=[1], keepdims=0)
    return [result, lengths, total]


def relative_position_bias(e: Expander) -> list[Term]:
    """Expand T5's position bias, which looks up a row of a table for each pair of a query and a key."""
    table, queries, keys = e.input(0), e.input(1), e.input(2)
    shape = (1, table.shape[1], *e.call.target(1), *e.call.target(2))
    return [e.op("Gather", table, queries, keys, shape=shape)]
