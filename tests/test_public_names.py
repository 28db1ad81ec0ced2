import subprocess
import sys

import pytest
from command_line import TINY_MACS, write_tiny_model

import npusweep


def test_every_exported_name_resolves_and_no_other():
    assert [getattr(npusweep, name).__name__ for name in npusweep.__all__] == npusweep.__all__
    with pytest.raises(AttributeError):
        _ = npusweep.simulat


def test_importing_the_package_loads_no_step():
    code = "import sys, npusweep; print(*sorted(name for name in sys.modules if name.startswith('npusweep')))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "npusweep\n"


def test_the_steps_chain(tmp_path):
    model = npusweep.load(write_tiny_model(tmp_path / "tiny.onnx"))
    assert npusweep.simulate(npusweep.lower(npusweep.freeze(model)), "eyeriss").macs == TINY_MACS
