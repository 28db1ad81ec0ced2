"""The key `research_design` is a label: it is inherited and shown, and changes nothing else."""

from dataclasses import replace

from sample_run import night

from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.devices.device_text import device_yaml
from npusweep.devices.seal import seal_of
from npusweep.report.content.listings import device_listing
from npusweep.report.run_files import store_run
from npusweep.sweep.config.device_entries import load_devices
from npusweep.sweep.config.resolved_sweep import read_sweep
from npusweep.sweep.runs.manifest import read_manifest


def test_the_label_leaves_a_devices_seal():
    eyeriss = load_device("eyeriss")
    assert seal_of(eyeriss) == seal_of(eyeriss.model_copy(update={"device_class": None}))


def test_the_list_of_devices_names_the_research_designs():
    rows = device_listing([load_device(name) for name in catalogue_names()]).rows
    assert [row[0] for row in rows if row[-1].startswith("Research design.")] == [
        "eyeriss",
        *(f"systolic-32x32-{dataflow}" for dataflow in ("is", "os", "ws")),
    ]


def test_a_file_inherits_the_key_and_may_set_it_without_losing_evidence(tmp_path):
    def loaded(text):
        (tmp_path / "mine.yaml").write_text(text, encoding="utf-8")
        return load_device(tmp_path / "mine.yaml")

    assert loaded("{extends: eyeriss, sram_kib: 64}").research_design
    assert loaded(device_yaml("eyeriss")).research_design
    for base, is_research in (("eyeriss", False), ("rk3588", True)):
        device = loaded(f"{{extends: {base}, research_design: {is_research}}}")
        assert (device.research_design, device.evidence.kind) == (is_research, "measured")
        assert device.evidence == load_device(base).evidence


def test_a_sweeps_edited_device_is_what_its_base_is_unless_it_says(tmp_path):
    (tmp_path / "sweep.yaml").write_text(
        """
        models: [{builtin: keyword_spotter}]
        devices:
          - {device: ethos-u55-128, sram_kib: [64, 128]}
          - {device: eyeriss, sram_kib: 64}
          - {device: rk3588, name: wish, cores: 8, research_design: true}
        """,
        encoding="utf-8",
    )
    devices = load_devices(read_sweep(tmp_path / "sweep.yaml").devices)
    assert [device.research_design for device in devices] == [False, False, True, True]


def test_gaining_the_key_is_no_change_of_device(tmp_path):
    store_run(night(0, {"net": 1}), tmp_path)
    later = replace(night(1, {"net": 2}), devices=(load_device("eyeriss"),))
    (change,) = read_manifest(store_run(later, tmp_path)).changes
    assert change.cause == ("model",)
