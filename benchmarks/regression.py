"""The baseline for chips with many measurements: a non-negative regression of latency on seven counts."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import nnls

from npusweep.analysis.calibration.networks import Network
from npusweep.ir.graph.compute_graph import ComputeGraph


def left_out_predictions_ms(networks: Sequence[Network]) -> dict[tuple[str, str | None], float]:
    """Return each network's latency at batch 1, predicted from the other networks, by name and precision.

    Each precision has its own regression, which minimises relative errors.
    """
    rows = [
        (network.name, one.precision, _counts(measured.graph), one.latency_ms)
        for network in networks
        for measured in network.graphs
        for one in measured.measurements
        if (one.batch or 1) == 1
    ]
    predictions: dict[tuple[str, str | None], float] = {}
    for name, precision, counts, _ in rows:
        others = [row for row in rows if row[0] != name]
        others = [row for row in others if row[1] == precision] or others
        table = np.array([row[2] / row[3] for row in others])
        scale = np.maximum(table.max(axis=0), 1e-30)
        weights, _ = nnls(table / scale, np.ones(len(others)))
        predictions[name, precision] = float(counts / scale @ weights)
    return predictions


def _counts(graph: ComputeGraph) -> np.ndarray:
    """Return the regression's seven features.

    They are a constant 1, the number of layers, the MACs of convolutions, the MACs of matrix products, the
    weights and the activations of those two kinds of layer, and the activations of all other layers.
    """
    counts = np.array([1.0, 0, 0, 0, 0, 0, 0])
    for node in graph.nodes:
        if (category := node.kind.category) in (None, "view"):
            continue
        tensors = [*graph.inputs_of(node), *node.outputs]
        activations = sum(one.elements for one in tensors if not one.constant)
        counts[1] += 1
        if category in ("convolution", "matmul"):
            counts[2 if category == "convolution" else 3] += graph.macs_of(node)
            counts[4] += sum(one.elements for one in tensors if one.constant)
            counts[5] += activations
        else:
            counts[6] += activations
    return counts
