from npusweep.devices.catalogue import load_device
from npusweep.frontend.loading.model_sources import SEEDED
from npusweep.sweep.config.resolved_sweep import default_sweep, sweep_of_models

DEVICES = (
    *("orin-nano-super", "rpi5", "rk3588", "hailo-8l", "qcs6490", "stm32n6", "ethos-u55-128", "imx93"),
    "dpu-b4096-kv260",
)


def test_the_detector_and_the_language_model_lead_every_seeded_model():
    models = default_sweep().models
    assert [model.name for model in models[:3]] == ["yolo_detector", "small_llm/prefill", "small_llm/decode"]
    assert {f"builtin:{name}" for name in SEEDED} <= {model.source for model in models}


def test_the_command_line_has_nine_devices_and_no_research_design():
    assert default_sweep().devices == sweep_of_models(["builtin:small_vit"]).devices == DEVICES
    assert not any(load_device(name).research_design for name in DEVICES)
