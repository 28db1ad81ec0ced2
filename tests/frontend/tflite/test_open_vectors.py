"""An input of rank 1 with a dynamic size is a length, unless another input shows that it is a batch."""

import numpy as np
import pytest
from tflite_files import Net

from npusweep import ModelError, load, lower


def waveform_model(length=1):
    net = Net()
    samples = net.op("RESHAPE", net.data(length, name="wave", shapeSignature=[-1]), [-1, 1])
    return net.returns(net.op("FULLY_CONNECTED", samples, *net.weights(8, 1), table="FullyConnected"))


def test_a_placeholder_length_must_be_given(tmp_path):
    path = waveform_model().save(tmp_path)
    with pytest.raises(ModelError, match=r"add `inputs: \{wave: \[[A-Z]+\]\}`"):
        load(path)
    assert lower(load(path, inputs={"wave": [16_000]})).macs == 16_000 * 8
    assert lower(load(path, samples={"wave": np.zeros(400)})).macs == 400 * 8


def test_a_real_length_in_the_file_is_taken(tmp_path):
    assert lower(load(waveform_model(320).save(tmp_path))).macs == 320 * 8


def test_two_open_vectors_may_differ(tmp_path):
    net = waveform_model()
    net.data(1, name="other", shapeSignature=[-1])
    assert lower(load(net.save(tmp_path), inputs={"wave": [5], "other": [7]})).macs == 5 * 8


def test_beside_an_open_batch_it_has_one_entry_for_each_item(tmp_path):
    net = waveform_model()
    net.data(1, 4, shapeSignature=[-1, 4])
    assert lower(load(net.save(tmp_path))).macs == 8
