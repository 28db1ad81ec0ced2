"""Test the terminal's table of models and devices."""

import re
from io import StringIO

import pytest
from rich.console import Console
from sample_run import grid_run, judged_alone, with_budget

from npusweep.analysis.budget import Budget
from npusweep.report.content.figures import number
from npusweep.report.terminal.plain_text import LOG_WIDTH
from npusweep.report.terminal.run import show_run

DEVICES = [
    *("rk3588", "hailo-8l", "qcs6490", "stm32n6", "ethos-u55-128", "ethos-u65-512", "dpu-b4096-kv260"),
    *("eyeriss", "systolic-32x32-ws"),
]
MODELS = [
    *("mobilenet_v2", "keyword_spotter", "small_vit", "resnet8_training", "squeezenet", "shufflenet"),
    *("inception_v1", "resnet50", "small_detector", "small_llm/prefill", "small_llm/decode"),
]


def printed(run, width=100, color_system=None):
    stream = StringIO()
    console = Console(file=stream, width=width, color_system=color_system, force_terminal=bool(color_system))
    show_run(console, console, judged_alone(run))
    return stream.getvalue()


def tables_in(text):
    """Return each table of models and devices as rows of cells, with wrapped headings joined again."""
    tables = []
    for block in text.partition("\n")[2].partition("\n* ")[0].strip("\n").split("\n\n"):
        head, body = (part.strip("\n").split("\n") for part in re.split("─+", block))
        names = [""] * len(body[0].split())
        ends = [match.end() for match in re.finditer(r"\S+", body[0])]
        for line in head:
            for match in re.finditer(r"\S+", line):
                names[ends.index(match.end()) if match.start() else 0] += match[0]
        tables.append([names, *(line.split() for line in body)])
    return tables


def first_run():
    """Return cells like those of a first run, in which every column has wide figures such as `*~0.244`."""
    cells = {model: {} for model in MODELS}
    for row, model in enumerate(MODELS):
        for column, device in enumerate(DEVICES):
            phase = model.partition("/")[2] or None
            cells[model][device] = {
                "latency_ms": (0.101 + row / 100 + column / 1000) * 10 ** (row % 5),
                "outside_evidence": ("unusual",),
                "contexts": 1 if device == "hailo-8l" else None,
                "llm_phase": phase,
                "tokens_per_s": 1234.5 if phase else None,
            }
    return cells


@pytest.mark.parametrize(("width", "table_count", "most_lines"), [(100, 1, 52), (80, 2, 70)])
def test_the_first_run_is_short_and_loses_no_name_or_figure(width, table_count, most_lines):
    cells = first_run()
    text = printed(grid_run(cells, research=DEVICES[-2:]), width)
    tables = tables_in(text)
    assert len(tables) == table_count
    found = {
        (model, device): figure
        for (_, *devices), *rows in tables
        for model, *figures in rows
        for device, figure in zip(devices, figures, strict=True)
    }
    assert found == {
        (model, device): f"*~{number(fields['latency_ms'])}"
        for model, targets in cells.items()
        for device, fields in targets.items()
    }
    assert {*MODELS, *DEVICES} <= set(text.partition("Language models")[2].split())
    assert len(text.splitlines()) <= most_lines
    assert max(map(len, text.splitlines())) <= width


def test_one_model_keeps_its_ranges_on_nine_devices():
    text = printed(grid_run({"net": dict.fromkeys(DEVICES, 0.05)}))
    assert text.count("0.0400–0.0600") == len(DEVICES)


def test_a_pair_that_is_no_target_keeps_its_column():
    text = printed(grid_run({"big": {"board": 9}, "tiny": {"mcu": 2, "board": 1}}, devices=["mcu", "board"]))
    assert "Model mcu board big n/a *9.00" in " ".join(text.replace("─", "").split())
    assert "n/a not a target" in text


def bold_figures(run):
    return re.findall(r"\x1b\[1m *\*([\d.]+)", printed(run, color_system="standard"))


def test_budgets_are_marked_and_only_a_kept_one_is_bold():
    energies = {"blind": None, "hungry": 9, "frugal": 0.5}
    targets = {name: {"latency_ms": at, "energy_mj": mj} for at, (name, mj) in enumerate(energies.items(), 1)}
    run = with_budget(grid_run({"net": targets}), Budget(energy_mj=1))
    text = " ".join(printed(run).split())
    assert "net &*1.00 #*2.00 *3.00" in text
    assert "# the pair is over its budget & the pair can't be shown to meet its budget" in text
    assert bold_figures(run) == ["3.00"]


def test_a_research_design_is_never_bold_beside_a_real_chip():
    too_large = {"latency_ms": 4, "fits": False}
    run = grid_run({"a": {"idea": 1, "chip": 2}, "b": {"idea": 3, "chip": too_large}}, research=["idea"])
    assert bold_figures(run) == ["2.00"]
    assert "Research designs, never best beside a real chip: idea" in printed(run)


def test_a_log_has_whole_names_and_ranges_in_100_columns():
    text = printed(grid_run(first_run()), LOG_WIDTH)
    headings = [
        line.split()[1:] for line in text.partition("\n* ")[0].splitlines() if line.startswith("Model")
    ]
    assert [name for names in headings for name in names] == DEVICES
    assert "above a range" in text
    assert max(map(len, text.splitlines())) <= 100
