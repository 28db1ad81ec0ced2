"""Test a real text-to-speech model, whose output length depends on its input values and on random numbers."""

import json
import os

import numpy as np
import onnx
import pytest
from huggingface_hub import hf_hub_download
from in_process import npusweep_in_process
from runtime_macs import macs_in_runtime
from sampling import EVERY_CASE

from npusweep import ModelError, freeze, load, lower
from npusweep.analysis.advice.adviser import Adviser
from npusweep.analysis.advice.outcome import AdviceOutcome

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def voice():
    try:
        return hf_hub_download("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx")
    except OSError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(f"needs a Piper voice from the Hugging Face Hub: {error}")


def sentence(noise):
    """Return the inputs for one sentence.

    `scales` holds the noise of the audio, the speaking pace, and the noise of the phonemes' durations.
    """
    phonemes = np.random.default_rng(0).integers(3, 130, (1, 60))
    return {"input": phonemes, "input_lengths": np.int64([60]), "scales": np.float32([noise, 1, noise])}


def test_inspect_counts_the_macs_of_its_run(voice, tmp_path, monkeypatch):
    if not EVERY_CASE:
        # Advice would freeze the model four more times, and doesn't affect the count.
        monkeypatch.setattr(Adviser, "advise", lambda *_: AdviceOutcome())
    np.savez(tmp_path / "sentence.npz", **sentence(noise=0))
    done = npusweep_in_process(
        "inspect", voice, "-d", "rk3588", "--samples", "sentence.npz", "--json", cwd=tmp_path
    )
    assert done.returncode == 0, done.stderr
    expected = macs_in_runtime(onnx.load(voice), sentence(noise=0), tmp_path)
    assert json.loads(done.stdout)["macs"] == pytest.approx(expected, rel=0.02)


def test_it_has_no_figure_without_samples_and_one_figure_with_noisy_ones(voice):
    frozen = freeze(load(voice, dims={"phonemes": 60}), verify=False)
    with pytest.raises(ModelError, match=r"\(Range\).* on the data.*--samples"):
        lower(frozen)
    first, second = (lower(frozen, samples=sentence(noise=0.8)) for _ in range(2))
    assert first == second
