"""Compare the engines' cycle counts with figures that are worked out on paper."""

import pytest
from graphs import lowered, row
from toy_device import toy

from npusweep import simulate
from npusweep.compiler.plan.work import Loops, Work
from npusweep.compiler.timing.mac_arrays.array_cycles import array_cycles, window_cycles
from npusweep.compiler.timing.mac_arrays.keys import Array, WindowEngine
from npusweep.compiler.timing.tiled.engine_times import compute_of

# The loops are batch, height, width, input channels and output channels. This layer takes the toy device's
# array 4 cycles.
POINTWISE = Loops(1, 4, 4, 8, 8)
DEPTHWISE = Loops(1, 4, 4, 1, 1, groups=16, kernel=(3, 3))


def on_array(loops, cores=1, **changes):
    return array_cycles(loops, toy(array=changes).hardware.array, cores)


def product(*loops, precision="int8", **others):
    return Work("convolution", precision, products=loops, **others)


def test_a_channel_parallel_array_pads_pixels_and_both_kinds_of_channel():
    pixel_blocks, channel_blocks, steps = 3 * 3, 2, 3 * 9
    assert on_array(Loops(1, 5, 5, 20, 12, kernel=(3, 3))) == pixel_blocks * channel_blocks * steps


def test_a_flat_list_of_outputs_fills_every_block():
    assert on_array(Loops(1, 12, 1, 8, 8)) == 6
    assert on_array(Loops(1, 12, 1, 8, 8, flat=True)) == 3


@pytest.mark.parametrize(
    ("loops", "other_pixels", "without", "with_them"),
    [
        # With a single pixel, all 32 outputs of a cycle can be channels.
        (Loops(1, 1, 1, 8, 32), [[1, 1]], 4, 1),
        # One row of six pixels takes three blocks of 1 × 2 pixels and 16 channels.
        (Loops(1, 1, 6, 8, 16), [[1, 2]], 6, 3),
        # Eight channels would leave the other block shape three quarters empty, so it is not chosen.
        (POINTWISE, [[1, 1]], 4, 4),
    ],
)
def test_other_pixels_trade_pixels_for_channels(loops, other_pixels, without, with_them):
    assert (on_array(loops), on_array(loops, other_pixels=other_pixels)) == (without, with_them)


@pytest.mark.parametrize(("channels", "cycles"), [(3, 4 * 10 / 8), (5, 8 * 9 / 8)])
def test_a_reduction_step_packs_few_channels_with_more_taps(channels, cycles):
    steps = [{"channels": 8}, {"channels": 4, "taps": 2, "max_channels": 4}]
    assert on_array(Loops(1, 2, 2, channels, 8, kernel=(3, 3)), reduction_steps=steps) == cycles


def test_the_input_is_fed_once_for_each_set_of_output_channels():
    assert on_array(Loops(1, 4, 4, 8, 16), inputs_per_cycle=4) == 16 * 8 * 2 / 4


@pytest.mark.parametrize(
    ("loops", "cycles"),
    [
        (Loops(1, 2, 2, 8, 32), 2),
        (Loops(1, 8, 2, 8, 8), 2),
        (Loops(4, 2, 2, 8, 8), 2),
        (Loops(1, 2, 8, 8, 8), 4),
    ],
)
def test_two_cores_split_channels_rows_or_the_batch_but_not_columns(loops, cycles):
    assert (on_array(loops), on_array(loops, cores=2)) == (4, cycles)


@pytest.mark.parametrize(
    ("dataflow", "cycles"),
    [
        ("weight-stationary", 2 * 2 * (4 + 4 + 4 + 10 - 2) - 1),
        ("input-stationary", 2 * 3 * (4 + 4 + 4 + 5 - 2) - 1),
        ("output-stationary", 3 * 2 * (4 + 4 + 6 - 2) - 1),
    ],
)
def test_a_systolic_array_fills_and_drains_for_each_fold(dataflow, cycles):
    assert array_cycles(Loops(1, 10, 1, 6, 5), Array(dataflow=dataflow, rows=4, columns=4), 1) == cycles


def test_a_row_stationary_array_stacks_planes():
    # Four sets of 3 × 13 cells take the 32 planes in 8 passes, each of 13 outputs × 3 taps.
    array = Array(dataflow="row-stationary", rows=12, columns=14)
    assert array_cycles(Loops(1, 13, 13, 4, 8, kernel=(3, 3)), array, 1) == 8 * 13 * 3


def test_a_window_engine_pads_pixels_channels_and_taps():
    engine = WindowEngine(pixels=(1, 2), channels=8, taps=2, cycles_per_tap=1.5)
    assert window_cycles(Loops(1, 3, 3, 1, 1, 20, (3, 3)), engine, 1) == (3 * 2) * 3 * 10 * 1.5


def test_depthwise_layers_take_one_group_at_a_time_without_an_engine_of_their_own():
    assert compute_of(product(DEPTHWISE), toy().hardware).cycles == 16 * 4 * 9
    assert compute_of(product(DEPTHWISE), toy(depthwise={"channels": 16}).hardware).cycles == 16 * 9


def test_pooling_takes_the_elementwise_rate_without_an_engine_of_its_own():
    work = Work("pooling", "int8", poolings=(DEPTHWISE,))
    assert compute_of(work, toy().hardware).cycles == 16 * 16 * 9 / 4
    assert compute_of(work, toy(pooling={"channels": 8}).hardware).cycles == 16 * 2 * 9


def test_a_category_has_its_own_rate_or_else_the_elementwise_one():
    chip = toy(elements_per_cycle={"softmax": 0.5})
    cycles = [
        compute_of(Work(name, "int8", elements=100), chip.hardware).cycles for name in ("softmax", "resize")
    ]
    assert cycles == [200, 25]


def test_the_weight_decoder_can_limit():
    work = product(Loops(1, 1, 1, 64, 64))
    assert compute_of(work, toy().hardware).cycles == 8 * 8
    assert compute_of(work, toy(array={"weights_per_cycle": 16}).hardware).cycles == 64 * 64 / 16


def test_the_output_stage_can_limit_and_waits_for_the_first_block():
    chip = toy(array={"outputs_per_cycle": 2, "accumulators": 64})
    assert compute_of(product(POINTWISE), chip.hardware).cycles == 128 / 2 + 4 / 2


def test_efficiency_and_a_slower_type_divide_the_rate():
    chip = toy(efficiency=0.5, precision_rates={"int16": 0.25})
    assert compute_of(product(POINTWISE), chip.hardware).cycles == 8
    assert compute_of(product(POINTWISE, precision="int16"), chip.hardware).cycles == 32


def test_parameters_are_fetched_for_each_padded_channel_of_each_block():
    chip = toy(channel_parameter_cycles=3, array={"accumulators": 64})
    # 16 pixels × 12 channels fill the accumulators three times.
    assert compute_of(product(Loops(1, 4, 4, 8, 12)), chip.hardware).parameter_cycles == 16 * 3 * 3


def test_fused_products_take_turns_and_other_engines_run_beside_them():
    three = product(POINTWISE).fused_with(product(POINTWISE)).fused_with(product(POINTWISE))
    assert compute_of(three, toy().hardware).cycles == 12
    for elements, cycles in ((40, 12), (80, 20)):
        assert (
            compute_of(
                three.fused_with(Work("elementwise", "int8", elements=elements)), toy().hardware
            ).cycles
            == cycles
        )


def test_a_recurrent_cell_waits_for_its_product_at_every_step():
    work = Work("recurrent", "int8", products=(POINTWISE,), elements=40, steps=7)
    assert compute_of(work, toy().hardware).cycles == 7 * (4 + 10)


@pytest.mark.parametrize(("method", "taps"), [("phases", 2 * 2), ("zero-insertion", 4 * 4)])
def test_a_transposed_convolution_multiplies_inserted_zeros_or_skips_them(method, taps):
    text = "g (float[1,8,4,4] x) => (float[?] y) { y = ConvTranspose<strides=[2,2], pads=[1,1,1,1]>(x, w) }"
    chip = toy(array={"transposed_convolution": method})
    layer = row(simulate(lowered(text, w=(8, 8, 4, 4)), chip), "y")
    # The 8 × 8 outputs are 16 blocks. With either method, the MAC count is one for each input and each weight
    # of that input's channel.
    assert (layer.compute_cycles, layer.macs) == (16 * taps, 8 * 4 * 4 * 8 * 4 * 4)
