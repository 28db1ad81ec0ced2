"""Test the matcher for SiLU and Mish, on tensors that are written as nested (operator, input) pairs."""

import pytest

from npusweep.ir.operators.gated_activations import GATES, gated_products

SIGMOID = ("Sigmoid", "x")
TANH_OF_SOFTPLUS = ("Tanh", ("Softplus", "x"))


def input_of(tensor, op):
    return tensor[1] if tensor[0] == op else None


def before_rounding(tensor):
    return input_of(tensor, "Round") or tensor


@pytest.mark.parametrize(
    ("activation", "factors", "expected"),
    [
        ("Swish", ["x", SIGMOID], [("x", SIGMOID)]),
        ("Swish", [SIGMOID, "x"], [("x", SIGMOID)]),
        ("Swish", [("Round", "x"), SIGMOID], [(("Round", "x"), SIGMOID)]),
        ("Swish", ["y", SIGMOID], []),
        ("Swish", [SIGMOID, SIGMOID], []),
        ("Swish", ["x", TANH_OF_SOFTPLUS], []),
        ("Mish", ["x", TANH_OF_SOFTPLUS], [("x", TANH_OF_SOFTPLUS)]),
        ("Mish", ["x", ("Softplus", ("Tanh", "x"))], []),
        ("Mish", ["x", ("Tanh", "x")], []),
    ],
)
def test_a_product_matches_only_if_one_factor_is_the_gate_of_the_other(activation, factors, expected):
    assert list(gated_products(GATES[activation], factors, input_of, before_rounding)) == expected
