import csv
import json
import re
from dataclasses import fields, replace
from pathlib import Path

import pandas as pd
import pytest
from sample_run import BROKEN, DEVICE, ERROR, GOOD, LAYER, MODEL, sample_run, write_alone

from npusweep.compiler.timing.layer import Layer
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.schema import RESULT_COLUMNS, AdviceRow, ChangeRow, PassRow, ResultRow

PROMISED = {
    "results.csv": "model device variant status error latency_ms fps cycles macs utilization dram_bytes "
    "peak_sram_bytes fits energy_mj nodes_before nodes_after verified conversions conversion_ms "
    "layout_optimal greedy_latency_ms fallback_ops fallback_ms evidence cached",
    "layers.csv": "model device variant layer op unit layout macs compute_cycles cycles latency_ms "
    "dram_bytes bound",
}


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_results_csv_and_run_json_have_every_field_in_one_order(tmp_path):
    write_alone(sample_run(), tmp_path)
    stored = json.loads((tmp_path / "run.json").read_text(encoding="utf-8"))["results"][0]
    assert tuple(rows(tmp_path / "results.csv")[0]) == tuple(stored) == RESULT_COLUMNS
    assert set(RESULT_COLUMNS) == {field.name for field in fields(ResultRow)}


@pytest.mark.parametrize("name", PROMISED)
def test_the_promised_columns_come_first_even_when_everything_failed(tmp_path, name):
    write_alone(sample_run(models=[BROKEN]), tmp_path)
    promised = PROMISED[name].split()
    assert list(pd.read_csv(tmp_path / name).columns[: len(promised)]) == promised


def test_integers_stay_exact_beside_empty_cells(tmp_path):
    write_alone(sample_run(), tmp_path)
    good, _, failed, _ = rows(tmp_path / "results.csv")
    assert (good["macs"], good["nodes_after"], good["fits"]) == (str(2**53 + 1), "4", "True")
    assert (good["energy_mj"], float(good["fps"])) == ("", 1000 / 1.5)
    assert (failed["status"], failed["error"]) == ("failed", ERROR)
    assert {failed[name] for name in ("latency_ms", "macs", "fits", "fallback_ops", "verified")} == {""}


def test_names_stay_text(tmp_path):
    write_alone(sample_run(), tmp_path)
    row = pd.read_csv(tmp_path / "layers.csv").iloc[3]
    assert (row.model, row.device, row.layer) == (f"'{MODEL}", f"'{DEVICE}", f"'{LAYER}")
    assert (tmp_path / "layers.csv").read_bytes().startswith(b"\xef\xbb\xbfmodel,")


@pytest.mark.parametrize("name", ["=a", "'=a", "''+a", "'a", "a=b", "\ta", "a\rb"])
def test_the_documented_rule_undoes_the_escape(tmp_path, name):
    write_alone(sample_run(models=[replace(GOOD, model=name)]), tmp_path)
    cell = rows(tmp_path / "results.csv")[0]["model"]
    assert cell[0] not in "=+-@\t\r"
    assert re.sub(r"^'(?='*[=+\-@\t\r])", "", cell) == name


def test_exact_bytes(tmp_path):
    write_alone(sample_run(models=[replace(GOOD, model="net")]), tmp_path)
    assert (tmp_path / "passes.csv").read_bytes() == (
        b"model,variant,pass_name,status,nodes_removed,constants_folded,bytes_saved,time_ms,note,refusals\r\n"
        b"net,default,fold_constants,applied,5,3,1024,0.5,,\r\n"
    )


def test_every_column_is_documented():
    manual = (Path(__file__).parents[2] / "docs/reference/outputs.md").read_text(encoding="utf-8")
    tables = (ResultRow, Layer, PassRow, AdviceRow, ChangeRow)
    columns = {field.name for row in tables for field in fields(row)} | set(Manifest.model_fields)
    assert {name for name in columns if f"`{name}`" not in manual} == set()
