"""The baseline for devices with few measurements: a roofline per layer, with four fitted parameters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from npusweep.analysis.calibration.key_fit import LOSS, PULL_TO_START, USUAL_ERROR, relative_errors
from npusweep.analysis.calibration.left_out import Fold
from npusweep.analysis.calibration.networks import MeasuredGraph, Network
from npusweep.compiler.timing.mac_arrays.keys import ArrayHardware
from npusweep.compiler.timing.mac_arrays.weight_coding import stored_share
from npusweep.devices.device import Device
from npusweep.ir.precision import WIDTHS

# The bounds of the four parameters: efficiency, bytes per cycle, the share of activations that go off chip,
# and overhead cycles per layer.
_LOW, _HIGH = np.log([0.01, 0.01, 1e-3, 1]), np.log([1, 1e3, 10, 1e6])
_SHARES_TO_TRY = (0.002, 0.02, 0.3)
_FUSED_AWAY = (None, "view", "activation")

Numbers = NDArray[np.float64]


class _Table(NamedTuple):
    measured: MeasuredGraph
    # This has a column per layer, and three rows: cycles at the peak MAC rate, weight bytes and activation
    # bytes.
    layers: Numbers
    # This has a row per measurement, with a 1 for each layer that the measurement covers.
    covered: Numbers


def left_out_predictions_ms(
    networks: Sequence[Network], folds: Sequence[Fold], device: Device
) -> dict[str, float]:
    """Predict each network's latency with a roofline that is fitted to the networks outside its fold.

    The fit uses the same loss function as the fit of a device's keys.
    """
    tables = {network.name: _table(network.graphs[0], device) for network in networks}
    predictions = {}
    for fold in folds:
        logarithms = _fit([table for name, table in tables.items() if name not in fold], device)
        for name in fold:
            predictions[name] = device.hardware.milliseconds(_cycles(logarithms, tables[name]).sum())
    return predictions


def _table(measured: MeasuredGraph, device: Device) -> _Table:
    hardware = device.hardware
    assert isinstance(hardware, ArrayHardware)
    graph, size = measured.graph, WIDTHS[hardware.precision].activation_bytes
    nodes = [node for node in graph.nodes if node.kind.category not in _FUSED_AWAY]
    rows = []
    for node in nodes:
        tensors = [*graph.inputs_of(node), *node.outputs]
        weights = sum(tensor.elements for tensor in tensors if tensor.constant)
        activations = sum(tensor.elements for tensor in tensors) - weights
        coded = sum(one.elements * stored_share(one.zero_share, hardware) for one in tensors if one.constant)
        rows.append((graph.macs_of(node) / hardware.peak_macs_per_cycle, coded * size, activations * size))
    covered = [[one.layer in (None, node.name) for node in nodes] for one in measured.measurements]
    return _Table(measured, np.array(rows).T, np.array(covered, float))


def _cycles(logarithms: Numbers, table: _Table) -> Numbers:
    efficiency, rate, share, overhead = np.exp(logarithms)
    peak_cycles, weight_bytes, activation_bytes = table.layers
    transfer_cycles = (weight_bytes + share * activation_bytes) / rate
    return np.asarray(np.maximum(peak_cycles / efficiency, transfer_cycles) + overhead)


def _fit(tables: Sequence[_Table], device: Device) -> Numbers:
    def residuals(logarithms: Numbers, start: Numbers) -> Numbers:
        misses = [
            relative_errors(
                table.measured.measurements,
                table.covered @ _cycles(logarithms, table) * device.hardware.milliseconds(1),
            )
            for table in tables
        ]
        return np.concatenate([*misses, PULL_TO_START * (logarithms - start)])

    rate = device.hardware.bytes_per_cycle(
        device.hardware.weight_bandwidth_gb_s or device.hardware.dram_bandwidth_gb_s
    )
    starts = [np.log([0.6, rate, share, 1000]) for share in _SHARES_TO_TRY]
    fits = [
        least_squares(residuals, start, bounds=(_LOW, _HIGH), loss=LOSS, f_scale=USUAL_ERROR, args=(start,))
        for start in starts
    ]
    return min(fits, key=lambda fit: fit.cost).x
