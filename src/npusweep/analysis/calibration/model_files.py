"""Find the model file of each measured network, and lower each file only once."""

from collections.abc import Sequence
from pathlib import Path

import onnx_ir as ir

from npusweep.analysis.calibration.measurements import Measurement
from npusweep.analysis.freeze import freeze
from npusweep.errors import ConfigError, ModelError
from npusweep.formats.typed_names import suggestion
from npusweep.frontend.freezing.frozen_graph import lower
from npusweep.frontend.loading.loader import load
from npusweep.frontend.loading.model_sources import ONNX_SUFFIX, TFLITE_SUFFIX, all_models_in
from npusweep.ir.graph.compute_graph import ComputeGraph
from npusweep.ir.model import Model


class ModelFiles:
    """The model files in some folders. Every method raises `ConfigError` for a missing or faulty model.

    A network's file is the ONNX file with the network's name or, failing that, the TFLite file.
    """

    def __init__(self, *folders: Path) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise ConfigError(f"{folder}: is not a folder.")
        self._folders: Sequence[Path] = folders
        # The list is reversed because, of two files with the same stem, the later one wins in `_by_name`.
        self._paths = [path for folder in folders for path in all_models_in(folder)][::-1]
        names = {path.stem: path for path in self._paths} | {path.name: path for path in self._paths}
        self._by_name = {name.casefold(): path for name, path in names.items()} | names
        self._graphs: dict[tuple[Path, int | None], ComputeGraph] = {}

    def has(self, network: str) -> bool:
        return network.casefold() in self._by_name

    def path_of(self, measurement: Measurement) -> Path:
        network, paths = measurement.network, self._paths
        if path := self._by_name.get(network) or self._by_name.get(network.casefold()):
            return path
        name = network.removesuffix(ONNX_SUFFIX).removesuffix(TFLITE_SUFFIX)
        is_tflite = network.endswith(TFLITE_SUFFIX) or (paths and paths[-1].suffix == TFLITE_SUFFIX)
        missing = name + (TFLITE_SUFFIX if is_tflite else ONNX_SUFFIX)
        hint = suggestion(name, {path.stem for path in paths} - {name})
        raise measurement.row.error(f"network: {self._folders[0]} has no {missing}.{hint}")

    def graph_of(self, measurement: Measurement, batch: int | None) -> ComputeGraph:
        """Return the network's graph at this batch size, or at the model's own if `batch` is None."""
        key = (self.path_of(measurement), batch)
        if key not in self._graphs:
            try:
                model = _with_batch(key[0], batch) if batch else load(key[0])
                self._graphs[key] = lower(freeze(model, verify=False))
            except ModelError as failure:
                raise measurement.row.error(str(failure)) from None
        return self._graphs[key]


def _with_batch(path: Path, batch: int) -> Model:
    model = load(path)
    inputs = [value for value in model.onnx.graph.inputs if value.shape and not value.is_initializer()]
    shapes = {value.name or "": [batch, *(value.shape or ir.Shape([])).numpy()[1:]] for value in inputs}
    if path.suffix.lower() == TFLITE_SUFFIX:
        # Converting a TFLite file bakes the input sizes into the model, so the file is converted again.
        return load(path, inputs=shapes)
    for value in inputs:
        value.shape = ir.Shape(shapes[value.name or ""])
    return model
