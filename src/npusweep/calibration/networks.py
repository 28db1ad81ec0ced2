"""Measured networks, ready to be timed again and again under other device parameters."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

import onnx_ir as ir

from npusweep.calibration.measurements import Measurement
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.weight_memory import place_weights
from npusweep.config.model_sources import ONNX_SUFFIX, TFLITE_SUFFIX, all_models_in
from npusweep.devices.device import Device
from npusweep.errors import ConfigError, ModelError
from npusweep.formats.typed_names import suggestion
from npusweep.freezing.frozen_graph import lower
from npusweep.freezing.pipeline import freeze
from npusweep.graph.compute_graph import ComputeGraph
from npusweep.timing.cost_model import CostModel
from npusweep.timing.layer import Layer
from npusweep.timing.timeline import time_plan
from npusweep.zoo.loader import load
from npusweep.zoo.model import Model


class Trial:
    """One graph and its measurements. Fusion, layouts and buffers are settled on the starting device."""

    def __init__(self, graph: ComputeGraph, measurements: Sequence[Measurement], device: Device) -> None:
        self.graph, self.measurements = graph, measurements
        self._plan = compile_graph(graph, CostModel(device))
        layers = self._layers(device)
        if not any(layer.latency_ms for layer in layers):
            raise measurements[0].row.error(f"{graph.name} has no operator that takes any time.")
        names = [layer.layer for layer in layers]
        hosts = {name: layer.layer for layer in layers for name in layer.fused}
        for one in measurements:
            if one.layer in hosts:
                raise one.row.error(
                    f"layer: '{one.layer}' is fused into '{hosts[one.layer]}'; add it to that row."
                )
            if one.layer and not any(_matches(name, one.layer) for name in names):
                raise one.row.error(
                    f"layer: {one.network} has no layer '{one.layer}'.{suggestion(one.layer, names)}"
                )

    def quick_predictions_ms(self, device: Device) -> list[float]:
        return self.predictions_ms(self._layers(device))

    def predictions_ms(self, layers: Sequence[Layer]) -> list[float]:
        """One for each measurement."""
        return [
            sum(layer.latency_ms for layer in layers if not one.layer or _matches(layer.layer, one.layer))
            for one in self.measurements
        ]

    def _layers(self, device: Device) -> Sequence[Layer]:
        costs = CostModel(device)
        # Of the weights' buffers, timing looks only at what is cached.
        plan = place_weights(self._plan, costs) if device.weight_cache_kib else self._plan
        return time_plan(plan, costs).layers


@dataclass(frozen=True)
class Network:
    """What is left out together: all of one model's measurements, at any batch size."""

    name: str
    trials: tuple[Trial, ...]


def load_networks(measurements: Sequence[Measurement], folder: Path, device: Device) -> list[Network]:
    """Each network is the ONNX file of its name in `folder`, or else the TFLite one. Raises `ConfigError`."""
    if not folder.is_dir():
        raise ConfigError(f"{folder}: is not a folder.")
    # Of two files with one stem, the later here wins.
    paths = all_models_in(folder)[::-1]
    names = {path.stem: path for path in paths} | {path.name: path for path in paths}
    files = {name.casefold(): path for name, path in names.items()} | names
    by_file: dict[Path, dict[int | None, list[Measurement]]] = defaultdict(lambda: defaultdict(list))
    for one in measurements:
        path = files.get(one.network) or files.get(one.network.casefold())
        if path is None:
            name = one.network.removesuffix(ONNX_SUFFIX).removesuffix(TFLITE_SUFFIX)
            is_tflite = one.network.endswith(TFLITE_SUFFIX) or (paths and paths[-1].suffix == TFLITE_SUFFIX)
            missing = name + (TFLITE_SUFFIX if is_tflite else ONNX_SUFFIX)
            hint = suggestion(name, {path.stem for path in paths} - {name})
            raise one.row.error(f"network: {folder} has no {missing}.{hint}")
        by_file[path][one.batch].append(one)
    return [
        Network(path.stem, tuple(Trial(_graph(path, rows), rows, device) for rows in batches.values()))
        for path, batches in sorted(by_file.items())
    ]


def _graph(path: Path, measurements: Sequence[Measurement]) -> ComputeGraph:
    first = measurements[0]
    shares = {one.zero_weights for one in measurements if one.zero_weights is not None}
    if len(shares) > 1:
        raise first.row.error(f"zero_weights: {path.stem} is given several values.")
    try:
        model = load(path)
        _check_fps_is_clear(model.onnx.graph, measurements)
        if first.batch:
            model = _with_batch(model, path, first.batch)
        graph = lower(freeze(model, verify=False)).with_zero_weights(shares.pop() if shares else None)
    except ModelError as failure:
        raise first.row.error(str(failure)) from None
    return replace(graph, free_io_layouts=any(one.free_io_layouts for one in measurements))


def _with_batch(model: Model, path: Path, batch: int) -> Model:
    inputs = [value for value in model.onnx.graph.inputs if value.shape and not value.is_initializer()]
    shapes = {value.name or "": [batch, *(value.shape or ir.Shape([])).numpy()[1:]] for value in inputs}
    if path.suffix.lower() == TFLITE_SUFFIX:
        # The conversion builds its sizes in, so it is done again.
        return load(path, inputs=shapes)
    for value in inputs:
        value.shape = ir.Shape(shapes[value.name or ""])
    return model


def _check_fps_is_clear(graph: ir.Graph, measurements: Sequence[Measurement]) -> None:
    """A first axis above 1 may be a batch or a sequence, so a rate alone doesn't give the time."""
    shapes = (value.shape for value in graph.inputs if value.shape and not value.is_initializer())
    size = next((shape[0] for shape in shapes), 1)
    for one in measurements:
        if isinstance(size, int) and size > 1 and not one.batch and "latency_ms" not in one.row.cells:
            raise one.row.error(
                f"fps: {one.network} seems to have a batch of {size}; give batch or latency_ms."
            )


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or ("*" in pattern and fnmatchcase(name, pattern))
