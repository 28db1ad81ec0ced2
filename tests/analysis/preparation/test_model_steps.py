import pytest
from command_line import write_tiny_model
from local_runs import run_locally

from npusweep import ModelError, freeze, load
from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.analysis.preparation.steps import lower_model
from npusweep.frontend.freezing.outcome import Verification
from npusweep.frontend.freezing.verification.verifier import Verifier
from npusweep.sweep.config.resolved_sweep import sweep_of_models
from npusweep.sweep.runs.schema import result_row


def test_a_frozen_model_that_differs_fails_and_keeps_its_record(tmp_path, monkeypatch):
    # A correct pass never gives the verdict "different", so the test fakes it.
    monkeypatch.setattr(Verifier, "check", lambda *_, **__: Verification("different", "y is off by 3"))
    spec = ModelSpec(name="tiny", source=str(write_tiny_model(tmp_path / "tiny.onnx")))
    record, graph = lower_model(spec, "default", Settings(), verify=True)
    assert graph is None
    assert record.error.endswith("differs from the original: y is off by 3")
    assert (record.verified, record.nodes_before) == ("different", 3)
    with pytest.raises(ModelError) as raised:
        freeze(load(spec.source))
    assert str(raised.value) == record.error


def test_a_replacement_that_matches_nothing_is_among_the_results_notes():
    swap = {"name": "replace_activation", "parameter_map": {"from": "Mish", "to": "Relu"}}
    sweep = sweep_of_models(["builtin:keyword_spotter"], Settings(custom_optimizers=[swap]))
    (pair,) = run_locally(sweep.on_devices(["rk3588"])).pairs
    assert result_row(pair).notes[0].startswith("replace_activation: the plug-in found nothing to change")
