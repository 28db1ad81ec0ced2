from command_line import write_tiny_model
from in_process import npusweep_in_process


def test_inspect_prints_the_plan_with_names_as_text(tmp_path):
    write_tiny_model(tmp_path / "[bold]tiny.onnx")
    done = npusweep_in_process(
        "inspect", "[bold]tiny.onnx", "--device", "ethos-u55-128", "--plan", cwd=tmp_path
    )
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.startswith("Plan of [bold]tiny on ethos-u55-128\n")
    assert "npu   conv: Conv" in done.stdout
    assert "not on the NPU, because the NPU has no Atan" in done.stdout


def test_a_plan_has_no_json_form(tmp_path):
    done = npusweep_in_process(
        "inspect", "tiny.onnx", "--device", "eyeriss", "--plan", "--json", cwd=tmp_path
    )
    assert (done.returncode, done.stdout) == (2, "")
    assert "--plan and --json" in done.stderr


def test_a_model_that_fails_has_no_plan(tmp_path):
    done = npusweep_in_process("inspect", "missing.onnx", "--device", "eyeriss", "--plan", cwd=tmp_path)
    assert (done.returncode, done.stdout) == (1, "")
    assert "missing.onnx: the file does not exist" in done.stderr
