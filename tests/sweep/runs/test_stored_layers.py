"""layers.csv is the simulator's `Layer`, written out and read back."""

import pandas as pd
from sample_run import DEVICE, LAYERS, MODEL, sample_run, write_alone

from npusweep.sweep.runs.stored_run import read_run

HEADER = (
    "model,device,variant,layer,op,unit,layout,macs,compute_cycles,cycles,latency_ms,dram_bytes,bound,role,"
    "sram_bytes,energy_mj,fused,fallback_reason,tensor,from_layout,tensor_bytes,forced_by"
)


def test_columns_keep_their_order_and_new_ones_come_last(tmp_path):
    write_alone(sample_run(), tmp_path)
    assert (tmp_path / "layers.csv").read_text(encoding="utf-8-sig").startswith(HEADER)


def test_every_field_is_read_back(tmp_path):
    write_alone(sample_run(), tmp_path)
    assert read_run(tmp_path).layers[MODEL, DEVICE, "default"] == list(LAYERS)


def test_a_run_with_fewer_or_more_columns_still_opens(tmp_path):
    write_alone(sample_run(), tmp_path)
    table = pd.read_csv(tmp_path / "layers.csv", dtype=str).drop(columns="forced_by").assign(newer="1")
    table.to_csv(tmp_path / "layers.csv", index=False)
    conversion = read_run(tmp_path).layers[MODEL, DEVICE, "default"][-1]
    assert (conversion.tensor_bytes, conversion.forced_by) == (2048, None)
