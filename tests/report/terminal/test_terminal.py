from dataclasses import replace
from io import StringIO

import pytest
from rich.console import Console
from sample_run import ASSUMPTION, BROKEN, ERROR, GOOD, LAYERS, MODEL, REASON, sample_run, with_first_pair

from npusweep.report.content import figures
from npusweep.report.content.overview import overview_of
from npusweep.report.terminal.pair import show_pair
from npusweep.report.terminal.run import show_failures, show_overview
from npusweep.sweep.runs.schema import result_row


def shown(show, value, width=300):
    stream = StringIO()
    show(Console(file=stream, width=width, color_system=None), value)
    return stream.getvalue()


def overview(run):
    return overview_of([result_row(pair) for pair in run.pairs])


def test_a_pair_shows_fallbacks_and_notes_with_names_as_typed():
    text = shown(lambda console, run: show_pair(console, run.pairs[0], run.devices[0]), sample_run())
    for expected in (MODEL, REASON, ASSUMPTION, "1.50 ms", r"\x1b[2J"):
        assert expected in text
    assert "\x1b" not in text


def test_a_pairs_fallbacks_add_up_to_its_headline():
    handover = replace(LAYERS[1], role="handover", fallback_reason=None, latency_ms=0.25)
    run = with_first_pair(sample_run(), layers=(*LAYERS, handover), latency_ms=1.75, fallback_ms=0.65)
    text = " ".join(
        shown(lambda console, pair: show_pair(console, pair, run.devices[0]), run.pairs[0]).split()
    )
    assert "Host fallbacks 1 operator in 0.650 ms" in text
    assert "1 0.400 gelu Hand-overs tensors pass to and from the host 1 0.250 Total 0.650" in text


def test_a_failure_on_some_targets_is_not_one_on_every_device():
    run = sample_run([GOOD, BROKEN], ["a", "b", "c"])
    text = shown(show_failures, overview(replace(run, pairs=run.pairs[:-1])))
    assert text == f"broken failed on a, b: {ERROR}\n"


def test_a_failure_is_reported_once_for_all_devices():
    assert shown(show_failures, overview(sample_run())) == f"broken failed on every device: {ERROR}\n"


def test_many_devices_in_a_narrow_terminal_lose_no_name_or_figure():
    names = [f"accelerator-{number:02}" for number in range(12)]
    text = shown(show_overview, overview(sample_run([replace(GOOD, model="net")], names)), width=60)
    assert {*names, *(f"*{figures.number(1.5 * place)}" for place in range(1, 13))} <= set(text.split())


def test_a_device_that_the_model_does_not_fit_is_not_the_best():
    fast, slow = map(result_row, sample_run([GOOD]).pairs)
    assert overview_of([replace(fast, fits=False), slow]).lines[0].fastest_devices == [slow.device]


@pytest.mark.parametrize(
    ("value", "text"),
    [(None, "–"), (0, "0"), (0.00001234, "0.0000123"), (9.996, "10.0"), (123.4, "123"), (98765, "98,800")],
)
def test_figures_have_three_digits(value, text):
    assert figures.number(value) == text
