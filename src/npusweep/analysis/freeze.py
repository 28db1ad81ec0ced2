"""The public `freeze` function, which lets freezing ask the compiler which alternatives suit a device."""

from collections.abc import Sequence

from npusweep.devices.catalogue import load_device
from npusweep.devices.device import Device
from npusweep.frontend.freezing.alternatives.target import Target
from npusweep.frontend.freezing.freeze_graph import freeze_graph
from npusweep.frontend.freezing.outcome import FrozenModel
from npusweep.frontend.freezing.settings import CustomGraphOptimizer, GraphFreezingConfig, GraphOptimization
from npusweep.ir.model import Model, Samples

_EVERY_SWITCH = GraphFreezingConfig()
_EVERY_LEVEL = GraphOptimization()


def freeze(
    model: Model,
    config: GraphFreezingConfig = _EVERY_SWITCH,
    optimization: GraphOptimization = _EVERY_LEVEL,
    *,
    custom_optimizers: Sequence[CustomGraphOptimizer] = (),
    verify: bool = True,
    samples: Samples | None = None,
) -> FrozenModel:
    """Return a copy of `model` frozen for inference, with a record of each pass.

    `samples` are inputs to verify on in addition to the seeded random ones: an .npz file, or arrays by input
    name. They replace any samples that the model was loaded with, and stay with the result for `lower`.

    Raises `ConfigError` for an unknown device, plug-in or parameter, before any work is done. Raises
    `ModelError` if the outputs differ from the original's, unless a plug-in changed them on purpose.
    """
    target = None if config.target_device is None else _target(load_device(config.target_device))
    return freeze_graph(
        model,
        config,
        optimization,
        custom_optimizers=custom_optimizers,
        verify=verify,
        samples=samples,
        target=target,
    )


def _target(device: Device) -> Target:
    # The compiler is slow to import, and freezing without a device does not need it.
    from npusweep.compiler.compile import compile_graph
    from npusweep.compiler.timing.cost_model import CostModel

    return Target(
        device.toolchain.supports, lambda graph: compile_graph(graph, CostModel(device)).alternatives
    )
