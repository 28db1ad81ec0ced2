"""Choose the probes that a device can run, each at a size that suits it, and write them to a folder."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import onnx

from npusweep.analysis.calibration.measurements import GraphKind
from npusweep.analysis.freeze import freeze
from npusweep.analysis.probes.builder import ProbeBuilder, Recipe
from npusweep.analysis.probes.check_networks import CHECK_NETWORKS
from npusweep.analysis.probes.layer_probes import HOST_PROBES, LAYER_PROBES
from npusweep.analysis.result import Simulation
from npusweep.analysis.simulate import simulate
from npusweep.devices.device import Device
from npusweep.frontend.freezing.frozen_graph import lower
from npusweep.frontend.loading.loader import load
from npusweep.ir.precision import Precision

# A probe takes the first of these scales at which it fits the device and is no slower than the limit.
_SCALES, _MOST_MS = (1, 0.5, 0.25, 0.125), 250
# It is doubled instead if the fixed cost of an inference would be more than this share of its time.
_MOST_OVERHEAD_SHARE = 0.3
# These probes are there to time a fixed cost.
_NEVER_DOUBLED = ("one_layer", "many_layers", "many_products", "one_row", "handover")


class Probe(NamedTuple):
    path: Path
    graph: GraphKind


class ProbeSet(NamedTuple):
    probes: list[Probe]
    # The probes that the device can't run, each with the reason.
    unsuitable: dict[str, str]


def write_probes(
    device: Device,
    precision: Precision,
    folder: Path,
    save: Callable[[Path, bytes], None],
    on_progress: Callable[[int, int], None],
) -> ProbeSet:
    """Write the device's probes as float32 ONNX files. The same device always gets the same files."""
    recipes: list[tuple[GraphKind, str, Recipe]] = [
        *(("probe", *one) for one in (LAYER_PROBES | HOST_PROBES).items()),
        *(("check", *one) for one in CHECK_NETWORKS.items()),
    ]
    found = ProbeSet([], {})
    for done, (graph, name, recipe) in enumerate(recipes):
        on_progress(done, len(recipes))
        path = folder / f"{graph}_{name}.onnx"
        model, result = _sized(name, recipe, device, precision)
        if reason := _unsuitable(result):
            if name not in HOST_PROBES:
                found.unsuitable[path.stem] = reason
        elif name not in HOST_PROBES or result.fallback_ops:
            save(path, model.SerializeToString())
            found.probes.append(Probe(path, graph))
    return found


def _sized(
    name: str, recipe: Recipe, device: Device, precision: Precision
) -> tuple[onnx.ModelProto, Simulation]:
    def tried(scale: float) -> tuple[onnx.ModelProto, Simulation]:
        builder = ProbeBuilder(scale)
        recipe(builder)
        model = builder.model(name)
        return model, simulate(lower(freeze(load(model), verify=False)), device, precision=precision)

    def suits(result: Simulation) -> bool:
        return not _unsuitable(result) and (result.latency_ms or 0) <= _MOST_MS

    for scale in _SCALES:
        model, result = tried(scale)
        if suits(result):
            break
    is_brief = result.traits.shares.get("inference-overhead", 0) > _MOST_OVERHEAD_SHARE
    if is_brief and name not in _NEVER_DOUBLED and suits((larger := tried(2 * scale))[1]):
        return larger
    return model, result


def _unsuitable(result: Simulation) -> str | None:
    if result.is_refused:
        return "the device's toolchain would refuse them"
    return "they don't fit the device's memory" if result.fits is False else None
