"""Test models that read the size of a bounded tensor.

Their MAC count must never be below the MACs that onnxruntime executes on any input.
"""

import random
from contextlib import suppress

import numpy as np
import pytest
from onnx_text import as_model, parse
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors
from runtime_macs import macs_in_runtime

from npusweep import ModelError, freeze, load, lower

ROWS = 12
ROW_MACS = 4 * 4
CONSTANTS = {
    **{f"v{number}": np.int64([number]) for number in range(ROWS + 2)},
    **{f"m{number}": np.int64([-number]) for number in range(1, ROWS + 2)},
    "end": np.int64([2**62]),
    "three": np.int64(3),
    "yes": np.array(True),
}
KEPT = "kept = Compress<axis=0>(x, mask) n = Shape<end=1>(kept) row = Slice(x, v0, v1)"
REFUSALS = (runtime_errors.Fail, runtime_errors.InvalidArgument, runtime_errors.RuntimeException)


def model_of(body):
    text = f"(float[{ROWS},4] x, bool[{ROWS}] mask, int64[1] given) => (y) {{ {KEPT} {body} }}"
    return parse(text, w=(4, 4), **CONSTANTS)


def feed_of(count, given=0):
    return {"x": np.ones((ROWS, 4), np.float32), "mask": np.arange(ROWS) < count, "given": np.int64([given])}


def most_macs_in_runtime(proto, folder, counts=range(ROWS + 1)):
    found = []
    for count in counts:
        with suppress(*REFUSALS):
            found.append(macs_in_runtime(proto, feed_of(count, given=count - 2), folder))
    return max(found, default=None)


def costed(graph):
    """Return the MACs of all nodes.

    The graph holds both branches of an If, so the tests put their products in only one branch.
    """
    return sum(map(graph.macs_of, graph.nodes))


def branch(condition, heavy="then", product="MatMul(x, w)", name="y", other="Relu(x)"):
    light = "else" if heavy == "then" else "then"
    return f"""c = {condition} {name} = If(c) <
        {heavy}_branch = a () => (p) {{ p = {product} }}, {light}_branch = b () => (q) {{ q = {other} }}>"""


def loop(passes, step, start="x"):
    return f"""last = Loop({passes}, yes, {start}) <
        body = b (int64 i, bool go, h) => (bool on, o) {{ on = Identity(go) {step} }}>"""


def times_w(nodes):
    return f"{nodes} y = MatMul(r, w)"


GROWS = "size = Shape<end=1>(h) {} o = Concat<axis=0>(h, more)"
EXACT = {
    "if none": branch("Equal(n, v0)"),
    "if few": branch("Greater(n, v3)", "else"),
    "the rest": times_w("r = Slice(x, n, end)"),
    "all but the last": times_w("k = Sub(n, v1) r = Slice(x, v0, k)"),
    "the last three": times_w("k = Sub(n, v3) r = Slice(kept, k, end)"),
    "a window": times_w("k = Add(n, v3) r = Slice(x, n, k)"),
    "a step": times_w("r = Slice(x, v0, end, v0, n)"),
    "a remainder": times_w("k = Mod(n, v4) r = Slice(x, v0, k)"),
    "a quotient": times_w("k = Div(v8, n) r = Slice(x, v0, k)"),
    "ends that cross": times_w("r = Slice(kept, m3, v5)"),
    "filler rows": times_w("k = Sub(v13, n) s = Concat<axis=0>(k, v4) r = Expand(row, s)"),
    "padded to full": times_w("k = Sub(v12, n) s = Concat<axis=0>(v0, v0, k, v0) r = Pad(kept, s)"),
    "reshaped": times_w("s = Concat<axis=0>(n, v1, m1) r = Reshape(kept, s)"),
    "the rest reshaped": times_w(
        "t = Slice(x, n, end) k = Sub(v12, n) s = Concat<axis=0>(k, v1, v4) r = Reshape(t, s)"
    ),
    "indexed": times_w("k = Squeeze(n) z = Squeeze(v0) o = Squeeze(v1) i = Range(z, k, o) r = Gather(x, i)"),
    "top rows": times_w("k = Min(n, v5) r, i = TopK<axis=0>(kept, k)"),
    "one row broadcast": times_w("few = Slice(kept, v0, v3) r = Add(few, x)"),
    "one row repeated": times_w(
        "few = Slice(kept, v0, v3) k = Sub(v12, n) s = Concat<axis=0>(k, v1) t = Expand(few, s) "
        "r = Slice(t, v0, v11)"
    ),
    "the other passes": f"d = Sub(v12, n) k = Squeeze(d) {loop('k', 'o = MatMul(h, w)')} y = Neg(last)",
    "a state that shrinks": times_w(f"k = Squeeze(n) {loop('k', 'o = Slice(h, v1, end)')} r = Neg(last)"),
    "a negative end": times_w("k = Min(given, v4) r = Slice(x, v0, k)"),
    "a cast that wraps": times_w(
        "k = Min(given, v4) u = Cast<to=2>(k) v = Cast<to=7>(u) s = Concat<axis=0>(v, v4) r = Expand(row, s)"
    ),
    "a cache's next position": """last, y = Loop(three, yes, row) <
        body = b (int64 i, bool go, h) => (bool on, o, p) {
            on = Identity(go) size = Shape<end=1>(h) o = Concat<axis=0>(h, row) after = Shape<end=1>(o)
            new = Slice(x, size, after) p = MatMul(new, w) }>""",
}


@pytest.mark.parametrize("body", EXACT.values(), ids=EXACT)
def test_a_bound_is_the_most_that_any_count_costs(body, tmp_path):
    proto = model_of(body)
    assert costed(lower(freeze(as_model(proto), verify=False))) == most_macs_in_runtime(proto, tmp_path)


@pytest.mark.parametrize("product", ["MatMul(row, w)", "MatMul(one, w)"], ids=["any size", "only then"])
def test_a_branch_that_only_the_first_iteration_takes_is_counted(product):
    choice = branch("Equal(size, v1)", "then", product, "more", "Relu(row)")
    choice = choice.replace("p = ", "flat = Squeeze(h, v0) one = Unsqueeze(flat, v0) p = ")
    proto = model_of(f"{loop('three', GROWS.format(choice), 'row')} y = Neg(last)")
    assert costed(lower(freeze(as_model(proto), verify=False))) == 3 * ROW_MACS


def test_a_state_that_shrinks_while_another_grows_is_counted_at_its_own_largest_size():
    body = """y, z = Loop(three, yes, x, row) <body = b (int64 i, bool go, h, g) => (bool on, o, more) {
        on = Identity(go) p = MatMul(h, w) o = Slice(p, v1, end) more = Concat<axis=0>(g, x) }>"""
    assert costed(lower(freeze(as_model(model_of(body)), verify=False))) == 3 * ROWS * ROW_MACS


@pytest.mark.parametrize(
    "body",
    [
        "s = Concat<axis=0>(n, m1) r = Reshape(x, s) t = Transpose(r) y = MatMul(t, r)",
        """y = Loop("", yes, x) <body = b (int64 i, bool go, h) => (bool on, o) {
            sizes = Shape<end=1>(h) size = Squeeze(sizes) on = Less(i, size) o = Concat<axis=0>(h, row) }>""",
    ],
    ids=["an axis that falls", "a limit that grows"],
)
def test_a_size_without_a_true_bound_is_asked_for(body):
    with pytest.raises(ModelError, match="on the data, and nothing gives a bound"):
        lower(freeze(as_model(model_of(body)), verify=False))


def test_an_exported_detector_keeps_the_bound_of_its_suppression():
    """The graph has the nodes that PyTorch exports for `squeeze`, `expand`, `view` and an early return."""
    text = """(float[1,200,4] b, float[1,1,200] s, float[200,8] f) => (y) {
        chosen = NonMaxSuppression(b, s, v12) column = Gather<axis=1>(chosen, v2) n = Shape<end=1>(column)
        is_one = Equal(n, v1) picks = If(is_one) <
            then_branch = a () => (p) { p = Squeeze(column, v0) },
            else_branch = b () => (q) { q = Identity(column) }>
        flat = Reshape(picks, m1) count = Shape(flat) target = Concat<axis=0>(count, m1)
        is_open = Equal(target, m1) filled = Where(is_open, v1, target) rows = Gather(f, flat)
        same = Expand(rows, filled) halves = Concat<axis=0>(count, v2, m1) view = Reshape(same, halves)
        none = Equal(count, v0) y = If(none) <
            then_branch = c () => (empty) { empty = Identity(view) },
            else_branch = d () => (scores) { scores = MatMul(view, w) }> }"""
    proto = parse(text, w=(4, 4), **CONSTANTS)
    assert costed(lower(freeze(as_model(proto), verify=False))) == 12 * 2 * ROW_MACS


def at_count(body, count, source):
    if source == "samples":
        return costed(lower(freeze(load(model_of(body), samples=feed_of(count)), verify=False)))
    return costed(lower(freeze(load(model_of(body)), verify=False), sizes={"kept": [count, 4]}))


@pytest.mark.parametrize("source", ["samples", "sizes"])
def test_a_known_count_gives_later_sizes_but_decides_no_branch(source):
    assert at_count(EXACT["the rest"], 5, source) == (ROWS - 5) * ROW_MACS
    assert at_count(EXACT["the other passes"], 5, source) == (ROWS - 5) * ROWS * ROW_MACS
    assert at_count(EXACT["if none"], 5, source) == ROWS * ROW_MACS


@pytest.mark.parametrize("source", ["samples", "sizes"])
def test_a_branch_that_needs_another_count_does_not_fail_the_model(source):
    body = times_w(branch("Equal(n, v1)", "then", "Squeeze(kept, v0)", "r", "Identity(kept)"))
    assert at_count(body, 5, source) == 5 * ROW_MACS


def random_body(draw):
    """Return random stages, which each compute a count from one tensor's length and apply it to a tensor."""
    nodes, tensors, counts = [], ["x", "kept"], ["n", "n", "n", "n", "given"]

    def constant():
        return draw.choice([f"v{draw.randint(1, ROWS)}"] * 3 + [f"m{draw.randint(1, ROWS)}"])

    for at in range(draw.randint(1, 3)):
        k, data, r = draw.choice(counts), draw.choice(tensors), f"r{at}"
        for step in range(draw.randint(0, 2)):
            operands = draw.sample([k, draw.choice([constant(), constant(), draw.choice(counts)])], 2)
            op = draw.choice(["Add", "Sub", "Sub", "Mul", "Min", "Max", "Mod", "Div"])
            if op in ("Mod", "Div"):
                operands = [k, f"v{draw.randint(1, 5)}"]
            nodes.append(f"{(k := f'k{at}_{step}')} = {op}({', '.join(operands)})")
            counts.append(k)
        other = draw.choice([constant(), draw.choice(counts)])
        uses = [
            f"{r} = Slice({data}, {k}, end)",
            f"{r} = Slice({data}, {k}, {other})",
            f"{r} = Slice({data}, {other}, {k})",
            f"{r} = Slice({data}, {constant()}, {constant()}, v0, {draw.choice(['v1', 'v2', 'm1'])})",
            f"{r} = Slice({data}, {k}, {other}, v0, m1)",
            f"s{at} = Concat<axis=0>({k}, v4) {r} = Expand(row, s{at})",
            f"s{at} = Concat<axis=0>({k}, v1) {r} = Expand({data}, s{at})",
            f"s{at} = Concat<axis=0>({k}, v1) {r} = Tile({data}, s{at})",
            f"a{at} = Max({k}, v0) s{at} = Concat<axis=0>(v0, v0, a{at}, v0) {r} = Pad({data}, s{at})",
            f"{r}, i{at} = TopK<axis=0>({data}, {k})",
            f"{r} = Concat<axis=0>({data}, {draw.choice(tensors)})",
            f"{r} = Add({data}, {draw.choice(tensors)})",
            f"""c{at} = {draw.choice(["Less", "Equal", "Greater"])}({k}, {other}) {r} = If(c{at}) <
                then_branch = a () => (p{at}) {{ p{at} = MatMul({data}, w) }},
                else_branch = b () => (q{at}) {{ q{at} = Relu({draw.choice(tensors)}) }}>""",
            f"""a{at} = Min({k}, v5) t{at} = Squeeze(a{at}) {r} = Loop(t{at}, yes, {data}) <
                body = b (int64 i{at}, bool g{at}, h{at}) => (bool d{at}, o{at}) {{
                    d{at} = Identity(g{at}) p{at} = MatMul(h{at}, w) o{at} = {
                draw.choice([f"Concat<axis=0>(p{at}, row)", f"Slice(p{at}, v1, end)", f"Neg(p{at})"])
            } }}>""",
        ]
        nodes += [draw.choice(uses), f"n{at} = Shape<end=1>({r})"]
        tensors += [r, r]
        counts += [f"n{at}"] * 2
    return " ".join([*nodes, f"y = MatMul({r}, w)"])


@pytest.mark.slow
@pytest.mark.parametrize("first_seed", range(0, 120, 40))
def test_no_data_costs_more_than_the_bound(first_seed, tmp_path):
    compared = 0
    for seed in range(first_seed, first_seed + 40):
        draw = random.Random(seed)
        proto = model_of(body := random_body(draw))
        try:
            # Don't freeze the model. Freezing would remove the unused stages, but onnxruntime runs them.
            bound = costed(lower(as_model(proto)))
        except ModelError:
            continue
        most = most_macs_in_runtime(proto, tmp_path, [0, 1, *draw.sample(range(2, ROWS), 3), ROWS])
        assert most is None or bound >= most, body
        compared += bool(most)
    assert compared >= 20


def test_a_state_that_grows_unevenly_for_too_many_iterations_has_no_figure():
    text = """(float[1,4] x) => (y) {
        y, z = Loop(passes, yes, x, x) <body = b (int64 i, bool go, h, g) => (bool on, o, more) {
            on = Identity(go) p = MatMul(h, w) o = Concat<axis=0>(p, g) more = Concat<axis=0>(g, x) }> }"""

    def macs(passes):
        model = parse(text, w=(4, 4), yes=np.array(True), passes=np.int64(passes))
        return lower(freeze(as_model(model), verify=False)).macs

    assert macs(20) >= sum(1 + done * (done + 1) // 2 for done in range(20)) * ROW_MACS
    with pytest.raises(ModelError, match="can be followed for only 256 of its 300 passes"):
        macs(300)
