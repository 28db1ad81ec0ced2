import numpy as np
import pytest
from graphs import parsed

from npusweep import ConfigError, freeze, load
from npusweep.frontend.loading import sample_files as sweep_samples


def test_a_tensor_too_large_to_run_is_not_allocated():
    model = parsed("g (float[100000,100000] x) => (float[100000,100000] y) { y = Relu(x) }")
    verification = freeze(load(model)).verification
    assert verification.verdict == "inconclusive"
    assert "'x' is over the limit" in verification.reason


def test_samples_are_measured_before_they_are_unpacked(tmp_path, monkeypatch):
    np.savez_compressed(tmp_path / "s.npz", x=np.zeros(100_000))
    monkeypatch.setattr(sweep_samples, "MAX_BYTES", 10 * (tmp_path / "s.npz").stat().st_size)
    with pytest.raises(ConfigError, match="unpacks to more than the limit"):
        sweep_samples.read_samples(tmp_path / "s.npz")
