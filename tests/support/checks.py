"""Left-out predictions with chosen errors, from which tests make evidence."""

from math import exp
from pathlib import Path

from npusweep.analysis.calibration.evidence import evidence_from
from npusweep.analysis.calibration.left_out import Prediction
from npusweep.analysis.calibration.measurements import Measurement
from npusweep.analysis.calibration.rate_fit import RatedDevice
from npusweep.analysis.ranges.traits import Traits
from npusweep.devices.evidence import CheckedWork
from npusweep.formats.csv_table import CsvRow

WORK = {"convolution": CheckedWork(deviation=0.2), "softmax": CheckedWork(deviation=0.8)}


def traits_with(shares, **others):
    return Traits(shares=shares, interval_shares=shares, **others)


CONVOLUTIONS = traits_with({"convolution": 1})


def check(network, error, traits=CONVOLUTIONS, *, family=None, evidence="measured"):
    """Return a prediction of 10 ms, whose error is log(measured ÷ predicted)."""
    row = CsvRow(Path("m.csv"), 2, {})
    measurement = Measurement(network, 10 * exp(error), None, None, None, False, evidence, row)
    return Prediction(network, family, measurement, 10, traits, WORK)


def evidence_of(checks, device):
    return evidence_from(checks, RatedDevice(device, WORK))
