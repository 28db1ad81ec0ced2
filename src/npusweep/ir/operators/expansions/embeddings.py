"""Spellings of the operators that look rows up in a table."""

from npusweep.ir.operators.expansions.expander import Speller, Term, resized
from npusweep.ir.operators.expansions.matrix_products import PACKED_TYPES
from npusweep.ir.operators.expansions.normalisations import normalised
from npusweep.ir.operators.expansions.pointwise import added
from npusweep.ir.shapes.facts import Fact, element_type


def gather_block_quantized(s: Speller) -> list[Term]:
    stored = s.input(0)
    shape, dtype = stored.shape, stored.dtype
    if dtype == element_type("UINT8"):
        # Narrower values are packed into bytes along the last axis.
        if (bits := s.number("bits", 4)) not in PACKED_TYPES:
            raise ValueError(f"a table can't have {bits} bits")
        shape, dtype = resized(shape, -1, shape[-1] * (8 // bits)), element_type(PACKED_TYPES[bits])
    table = s.packed(0, shape, dtype, 2, 3)
    return [s.op("Gather", table, s.input(1), dtype=s.input(2).dtype, axis=s.number("gather_axis", 0))]


def torch_embedding(s: Speller) -> list[Term]:
    return [s.op("Gather", s.input(0), s.input(1))]


def embed_layer_norm(s: Speller, *, quantised: bool = False) -> list[Term]:
    """BERT's embeddings of words, positions and segments, summed and normalised."""
    words, positions = s.input(0), s.input(3)
    batch, length = words.shape
    dtype = element_type("FLOAT") if quantised else positions.dtype
    total = s.op("Gather", s.input(2), words, dtype=dtype)
    if ids := None if quantised else s.optional(8):
        rows = s.op("Gather", positions, ids, label="positions", dtype=dtype)
    else:
        rows = s.view(positions, resized(positions.shape, 0, length))
    total = added(s, total, rows, "add_positions")
    if segments := s.optional(1):
        rows = s.op("Gather", s.input(4), segments, label="segments", dtype=dtype)
        total = added(s, total, rows, "add_segments")
    result = normalised(s, "LayerNormalization", total, s.input(5), s.input(6), label="norm")[0]
    lengths = Term(Fact(element_type("INT32"), (batch,)))
    if mask := s.optional(7):
        lengths = s.op("ReduceSum", mask, label="mask", axes=[1], keepdims=0)
    return [result, lengths, total]


def relative_position_bias(s: Speller) -> list[Term]:
    """T5's bias: a row of the table for each pair of a query and a key."""
    table, queries, keys = s.input(0), s.input(1), s.input(2)
    shape = (1, table.shape[1], *s.call.target(1), *s.call.target(2))
    return [s.op("Gather", table, queries, keys, shape=shape)]
