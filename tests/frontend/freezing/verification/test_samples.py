import numpy as np
import pytest
from onnx_text import as_model, parse

from npusweep import ConfigError, CustomGraphOptimizer, ModelError, freeze
from npusweep.sweep.config.resolved_sweep import read_sweep

CLIPPED = "(float[4] x) => (float[4] y) { y = Min(x, top) }"
LOOKUP = "(float[4] x, int32[N] ids) => (float[N] y) { y = Gather(x, ids) }"
X = np.arange(4.0)


def test_samples_catch_what_seeded_inputs_miss(tmp_path, monkeypatch):
    (tmp_path / "unclip.py").write_text("def run(model):\n    model.graph[0].resize_inputs(1)\n")
    monkeypatch.chdir(tmp_path)
    np.savez("s.npz", np.stack([X, X * 1000]))
    model, passes = as_model(parse(CLIPPED, top=np.float32(100))), [CustomGraphOptimizer("unclip:run")]
    assert freeze(model, custom_optimizers=passes).passes[-1].status == "applied"
    note = freeze(model, custom_optimizers=passes, samples="s.npz").passes[-1].note
    assert note == "output 'y' differs by up to 2.9e+03 (its largest value was 100) on sample 2's inputs"


@pytest.mark.parametrize(
    ("samples", "message"),
    [
        ({"x": X, "id": [1]}, r"no input called 'id'. Did you mean 'ids'\?"),
        ({"x": X}, "no array for the input 'ids'"),
        ({"x": X[:3], "ids": [1]}, r"'x' is \[3\], but the input is \[4\]"),
        ({"x": X, "ids": [0.5]}, "float64 values that its type, int32, can't"),
        ({"x": X, "ids": [2**40]}, "int64 values"),
        ({"x": [X, X], "ids": [[1], [2], [3]]}, "'x' holds 2 samples"),
        ({"x": X, "ids": [[1], [9]]}, "does not run on sample 2"),
    ],
)
def test_samples_that_do_not_fit_say_why(samples, message):
    with pytest.raises(ModelError, match=message):
        freeze(as_model(parse(LOOKUP)), samples=samples)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (lambda file: np.savez(file, x=np.array([{}], object)), "never unpickled"),
        (lambda file: np.save(file, X), "is not an .npz file"),
        (lambda file: None, "is not an .npz file"),
        (np.savez, "holds no arrays"),
    ],
)
def test_a_bad_file_stops_the_sweep_before_it_starts(tmp_path, write, message):
    with (tmp_path / "s.npz").open("wb") as file:
        write(file)
    (tmp_path / "s.yaml").write_text("models:\n- path: m.onnx\n  samples: s.npz")
    with pytest.raises(ConfigError, match=rf"line 3: models\[0\].samples: .*{message}"):
        read_sweep(tmp_path / "s.yaml")
