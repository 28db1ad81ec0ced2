"""Test graphs that are large enough to trigger the optimisations that keep freezing linear in time."""

import numpy as np
import pytest
from onnx_text import frozen_soundly, operators, parse

COUNT = 100


def side_by_side(branch, count=COUNT, **weights):
    """Return a model of parallel branches.

    `branch` computes `b#` from `x`, where # is the branch's number.
    """
    nodes = "\n".join(branch.replace("#", str(number)) for number in range(count))
    joined = ", ".join(f"b{number}" for number in range(count))
    return parse(f"(float[2,3] x) => (float[?,?] y) {{ {nodes} y = Concat<axis=0>({joined}) }}", **weights)


def chain(link, count, last="Identity", **weights):
    """Return a model that repeats `link`, which computes `$out` from `$in`, `count` times in a row."""
    nodes = "\n".join(
        link.replace("#", str(number)).replace("$in", f"v{number}").replace("$out", f"v{number + 1}")
        for number in range(count)
    )
    return parse(f"(float[3,3] v0) => (float[3,3] y) {{ {nodes} y = {last}(v{count}) }}", **weights)


def test_duplicates_before_one_concat_become_one():
    graph = side_by_side("a# = Identity(x) b# = Tanh(a#)")
    assert operators(frozen_soundly(graph)) == ["Tanh", "Concat"]


def test_nodes_that_differ_only_in_an_attribute_stay_apart():
    graph = side_by_side("a# = LeakyRelu<alpha=0.#1>(x) c# = LeakyRelu<alpha=0.#1>(x) b# = Sub(a#, c#)")
    assert operators(frozen_soundly(graph)).count("LeakyRelu") == COUNT


@pytest.mark.slow
def test_transposes_cancel_across_a_wide_concat():
    graph = side_by_side("a# = LeakyRelu<alpha=0.#1>(x) b# = Transpose(a#)", count=1100)
    assert operators(frozen_soundly(graph)).count("Transpose") == 1


@pytest.mark.slow
def test_a_small_region_is_still_found_beside_a_large_one_that_saves_nothing():
    link = "p# = MatMul($in, w) t# = Transpose(p#) h# = Tanh(t#) s# = Add($in, h#) $out = Sin(s#)"
    weights = {"w": np.eye(3, dtype=np.float32) / 1000}
    pair = " u# = Transpose(p#) c# = Cos(u#) d# = Transpose(c#) q# = MatMul(d#, w) t# = Transpose(q#)"
    graph = chain(link.replace(" t# = Transpose(p#)", pair), 400, **weights)
    assert operators(frozen_soundly(graph)).count("Transpose") <= 400


@pytest.mark.parametrize(("last", "additions"), [("Neg", 0), ("Reciprocal", COUNT)])
def test_added_zeros_in_a_chain_stay_only_if_the_last_node_depends_on_the_sign_of_zero(last, additions):
    graph = chain("a# = Add($in, zero) $out = Sin(a#)", COUNT, last, zero=np.zeros((), np.float32))
    assert operators(frozen_soundly(graph)).count("Add") == additions
