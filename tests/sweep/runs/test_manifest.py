from dataclasses import replace

import pytest
from sample_run import DEVICE, MODEL, sample_run

from npusweep.errors import ConfigError
from npusweep.sweep.runs.manifest import manifest_of, read_manifest, write_manifest


def test_names_and_figures_come_back_exactly(tmp_path):
    write_manifest(manifest_of(sample_run(), tmp_path), tmp_path)
    manifest = read_manifest(tmp_path)
    assert manifest == manifest_of(sample_run(), tmp_path)
    second = manifest.results[1]
    assert (second.model, second.device, second.macs) == (MODEL, DEVICE, 2**53 + 1)
    assert manifest.model_hashes == {MODEL: "ab" * 32, "broken": None}


def test_a_changed_device_has_another_hash(tmp_path):
    run = sample_run()
    slower = replace(run, devices=tuple(one.with_values({"clock_mhz": 1.0}) for one in run.devices))
    first, again, changed = (manifest_of(one, tmp_path).device_hashes[DEVICE] for one in (run, run, slower))
    assert first == again != changed


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"schema_version": 99}', "format version 99"), ('{"schema_', "not a run's"), (None, "No such file")],
)
def test_an_unreadable_run_is_refused_with_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "run.json").write_text(content)
    with pytest.raises(ConfigError, match=rf"run\.json: .*{cause}"):
        read_manifest(tmp_path)
