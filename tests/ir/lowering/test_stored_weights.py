"""A weight has its logical shape and the type that the file stores it in."""

import ml_dtypes
import numpy as np
import pytest
from graphs import lowered, row

from npusweep import simulate
from npusweep.ir.operators import kinds

# A quarter of each row is zero, and no other value is as common.
VALUES = np.tile(np.array([0, 0, 1, 2, 3, -1, -2, -3]), (64, 4))
WEIGHTS = {
    "half": VALUES.astype(np.float16),
    "real": VALUES.astype(np.float32),
    "bytes": VALUES.astype(np.int8),
    "nibbles": VALUES.astype(ml_dtypes.int4),
    "scales": np.ones((2, 32), np.float32),
    "zeros": np.zeros((2, 32), ml_dtypes.int4),
    "s": np.float32(1),
    "z": np.int8(0),
    "shape": np.array([64, 32]),
}
BLOCKED = "DequantizeLinear<axis=0, block_size=32>(nibbles, scales, zeros)"


def weight_of(graph):
    (product,) = [node for node in graph.nodes if isinstance(node.kind, kinds.MatMul)]
    return graph.inputs_of(product)[1]


@pytest.mark.parametrize(
    ("nodes", "dtype", "scale_bytes"),
    [
        ("w = DequantizeLinear(bytes, s)", "int8", 0),
        ("w = com.microsoft.DequantizeLinear(bytes, s)", "int8", 0),
        (f"w = {BLOCKED}", "int4", 64 * 4 + 32),
        (
            f"a = {BLOCKED} b = Transpose(a) c = Cast<to=10>(b) d = Cast<to=1>(c) w = Reshape(d, shape)",
            "int4",
            288,
        ),
        ("q = QuantizeLinear(real, s, z) w = DequantizeLinear(q, s, z)", "int8", 0),
        ("w = Cast<to=1>(half)", "float16", 0),
        ("a = DequantizeLinear(bytes, s) w = Neg(a)", "float32", 0),
    ],
)
def test_a_weight_stays_as_it_is_stored(nodes, dtype, scale_bytes):
    weight = weight_of(
        lowered(f"g (float[1,64] x) => (float[1,32] y) {{ {nodes} y = MatMul(x, w) }}", 21, **WEIGHTS)
    )
    assert (weight.shape, weight.constant, weight.zero_share) == ((64, 32), True, 0.25)
    assert (weight.dtype, weight.scale_bytes) == (dtype, scale_bytes)


def test_a_piece_of_a_weight_has_its_share_of_the_scales():
    nodes = f"a = {BLOCKED} w, rest = Split<axis=1, num_outputs=2>(a) y = MatMul(x, w)"
    weight = weight_of(lowered(f"g (float[1,64] x) => (float[1,16] y) {{ {nodes} }}", 21, **WEIGHTS))
    assert weight.bytes == 64 * 16 // 2 + 288 // 2


FOUR_BITS = "y = com.microsoft.MatMulNBits<K=256, N=512, bits=4, block_size=128>(x, w, s)"
# The low half of every other byte is the zero point, 8.
BLOB = np.resize(np.uint8([0x18, 0x32, 0x48, 0x65]), (512, 2, 64))


def test_a_four_bit_product_counts_its_macs_and_reads_half_a_byte_a_weight():
    graph = lowered(f"g (float[1,256] x) => (float[1,512] y) {{ {FOUR_BITS} }}", w=BLOB, s=(1024,))
    weight = weight_of(graph)
    assert (weight.shape, weight.dtype, weight.scale_bytes, weight.zero_share) == (
        (256, 512),
        "uint4",
        4096,
        0.25,
    )
    assert [node.name for node in graph.nodes if isinstance(node.kind, kinds.Constant)] == ["w"]
    result = simulate(graph.with_zero_weights(0), "ethos-u65-256")
    assert result.macs == 131_072
    assert 65_536 <= result.dram_bytes < 100_000


def test_a_packed_weight_that_is_an_input_is_no_constant():
    text = f"g (float[1,256] x, uint8[512,2,64] w) => (float[1,512] y) {{ {FOUR_BITS} }}"
    graph = lowered(text, s=(1024,))
    assert (weight_of(graph).constant, graph.macs) == (False, 131_072)


def test_a_four_bit_embedding_reads_one_row_for_each_token():
    graph = lowered(
        """g (int64[1,8] ids) => (float[?,?,?] y) {
            e = com.microsoft.GatherBlockQuantized<block_size=32>(table, ids, s)
            y = MatMul(e, w)
        }""",
        21,
        table=np.ones((1000, 32), ml_dtypes.int4),
        s=(1000, 1),
        w=(32, 16),
    )
    assert (graph.macs, graph.tensors["e"].shape) == (4096, (1, 8, 32))
    assert graph.tensors["table"].bytes == 16_000 + 4000
    assert row(simulate(graph, "ethos-u65-256"), "e").dram_bytes < 2000


@pytest.mark.parametrize(("tokens", "experts_read"), [(1, 2), (3, 6), (40, 8)])
def test_only_the_chosen_experts_are_read(tokens, experts_read):
    graph = lowered(
        f"""g (float[{tokens},64] x, float[{tokens},8] router) => (float[?,?] y) {{
            y = com.microsoft.QMoE<k=2, expert_weight_bits=4>(x, router, up, up_scales, , down, down_scales)
        }}""",
        up=np.ones((8, 256, 32), np.uint8),
        up_scales=(8, 256),
        down=np.ones((8, 64, 128), np.uint8),
        down_scales=(8, 64),
    )
    assert graph.macs == tokens * 2 * 2 * 64 * 256
    (first,) = [node for node in graph.nodes if (node.name, node.op) == ("y", "MatMul")]
    assert graph.inputs_of(first)[1].bytes == experts_read * (64 * 256 // 2 + 256 * 4)
    # All eight experts and their scales are stored, however few of them are read.
    stored_bytes = 8 * (2 * 64 * 256 // 2 + (256 + 64) * 4)
    assert stored_bytes <= simulate(graph, "systolic-32x32-ws").weight_bytes < 1.1 * stored_bytes
