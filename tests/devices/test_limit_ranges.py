"""The limits in a device file are checked when it is read."""

import pytest

from npusweep import ConfigError
from npusweep.devices.catalogue import load_device


def test_a_reversed_clip_range_is_refused(tmp_path):
    path = tmp_path / "board.yaml"
    path.write_text("extends: rk3588\nlimits:\n  Clip: {ranges: [[0, null], [6, 0]]}\n")
    with pytest.raises(ConfigError, match=r"board\.yaml.*ranges.*lowest value first, but 6 is above 0"):
        load_device(path)
