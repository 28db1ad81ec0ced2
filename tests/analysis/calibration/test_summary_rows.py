"""A spreadsheet's totals and averages are not networks."""

import pytest
from faulty_models import write_chain

from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.analysis.calibration.model_files import ModelFiles

ROWS = "board,network,latency_ms,batch,family\nours,a,1.5,1,resnet\nours,b,2,2,resnet\n"


def networks(tmp_path, row):
    (tmp_path / "measured.csv").write_text(f"{ROWS}{row}\n", encoding="utf-8")
    measurements = read_measurements(tmp_path / "measured.csv", "board", None, ModelFiles(tmp_path).has)
    return [one.network for one in measurements]


@pytest.mark.parametrize(
    "label",
    [
        "Total",
        "TOTAL:",
        "sum",
        "Mean",
        "Average (2 networks)",
        "Grand Total",
        "Geo-mean",
        "resnet Total",
        "合计",
    ],
)
def test_a_summary_row_is_skipped_whatever_its_cells_hold(tmp_path, label):
    assert networks(tmp_path, f",{label},#DIV/0!,1.5,") == ["a", "b"]


def test_its_label_may_be_in_the_first_column(tmp_path):
    assert networks(tmp_path, "Total,,3.5,,") == ["a", "b"]


def test_a_network_of_that_name_is_kept(tmp_path):
    write_chain(tmp_path / "total.onnx")
    assert networks(tmp_path, "ours,Total,3,1,") == ["a", "b", "Total"]


@pytest.mark.parametrize("name", ["mean_teacher", "sum.onnx", "resnet50 max", "summer"])
def test_a_missing_network_is_not_taken_for_a_summary(tmp_path, name):
    assert networks(tmp_path, f"ours,{name},3,1,") == ["a", "b", name]
