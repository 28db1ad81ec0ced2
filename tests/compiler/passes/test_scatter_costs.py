"""A scatter from an input to an output is free only if a layer can write its rows straight into a cache."""

import pytest
from graphs import parsed

from npusweep import load, lower, simulate

DEVICES = ["rk3588", "ethos-u55-128", "ethos-u85-512", "hailo-8"]


def simulated(inputs, body, device, outputs="y", **weights):
    return simulate(lower(load(parsed(f"g ({inputs}) => ({outputs}) {{ {body} }}", 24, **weights))), device)


def scatters(outcome):
    return [layer for layer in outcome.layers if layer.role == "operator" and "Scatter" in layer.op]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("indices", "rows", "scatter"),
    [
        ("1,1", 1, 'ScatterND<reduction="add">'),
        ("1,64", 1, 'ScatterElements<reduction="max">'),
        ("5000,1", 5000, "ScatterND"),
        ("100,1", 100, "ScatterND"),
    ],
)
def test_an_ordinary_scatter_copies_its_whole_input(device, indices, rows, scatter):
    inputs = f"float[1000,64] x, int64[{indices}] at, float[{rows},64] u"
    body = f"r = Relu(u) y = {scatter}(x, at, r)"
    [alone] = scatters(simulated(inputs, body, device))
    # The scatter can't overwrite an input that is also an output of the model.
    [copied] = scatters(simulated(inputs, f"{body} old = Identity(x)", device, "y, old"))
    assert alone.latency_ms == copied.latency_ms > 0


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(
    ("inputs", "body"),
    [
        ("float[1,N,64] u, int64[1] at", "y = TensorScatter(x, u, at)"),
        ("int64[1] at", "y = TensorScatter(x, stored, at)"),
        ("float[1,N,64] u, int64[1,N,2] at", "r = Relu(u) y = ScatterND(x, at, r)"),
        ("float[1,N,64] u, int64[1,N,64] at", "r = Relu(u) y = ScatterElements<axis=1>(x, at, r)"),
    ],
    ids=["given rows", "constant rows", "arbitrary rows", "arbitrary elements"],
)
def test_a_copy_of_rows_grows_with_the_rows_and_not_with_the_cache(device, inputs, body):
    def copy_ms(length, rows):
        given = f"float[1,{length},64] x, {inputs.replace('N', str(rows))}"
        [layer] = scatters(simulated(given, f"{body} z = Relu(y)", device, "y, z", stored=(1, rows, 64)))
        return layer.latency_ms

    assert 0 < copy_ms(40_000, 100) == copy_ms(80_000, 100) < copy_ms(40_000, 10_000)


def test_rows_that_two_caches_take_are_copied_into_the_second():
    inputs = "float[1,64,8] a, float[1,64,8] b, float[1,1,8] u, int64[1] at"
    body = "r = Relu(u) y = TensorScatter(a, r, at) z = TensorScatter(b, r, at)"
    assert len(scatters(simulated(inputs, body, "rk3588", "y, z"))) == 1


@pytest.mark.parametrize(("is_read_late", "copies"), [(False, 0), (True, 2)])
def test_a_cache_is_updated_twice_in_place_unless_its_first_value_is_needed_later(is_read_late, copies):
    inputs = "float[1,64,8] x, float[1,1,8] u, int64[1] at"
    steps = "r = Relu(u) m = TensorScatter(x, r, at) s = ReduceMax(m, axis) y = TensorScatter(m, s, at)"
    body = f"axis = Constant<value_ints=[1]>() {steps} z = Add(y, {'m' if is_read_late else 'y'})"
    assert len(scatters(simulated(inputs, body, "rk3588", "y, z"))) == copies
