import pytest
from sample_run import DEVICE, MODEL, sample_run

from npusweep.errors import ConfigError
from npusweep.sweep.runs.manifest import device_hash, manifest_of, read_manifest, write_manifest


def test_names_and_figures_come_back_exactly(tmp_path):
    write_manifest(manifest_of(sample_run(), tmp_path), tmp_path)
    manifest = read_manifest(tmp_path)
    assert manifest == manifest_of(sample_run(), tmp_path)
    second = manifest.results[1]
    assert (second.model, second.device, second.macs) == (MODEL, DEVICE, 2**53 + 1)
    assert manifest.model_hashes == {MODEL: "ab" * 32, "broken": None}


def test_a_changed_device_has_another_hash():
    device = sample_run().devices[0]
    assert device_hash(device) == device_hash(device.model_copy())
    assert device_hash(device) != device_hash(device.model_copy(update={"clock_mhz": 1.0}))


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"schema_version": 99}', "format version 99"), ('{"schema_', "not a run's"), (None, "No such file")],
)
def test_an_unreadable_run_is_refused_with_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "run.json").write_text(content)
    with pytest.raises(ConfigError, match=rf"run\.json: .*{cause}"):
        read_manifest(tmp_path)
