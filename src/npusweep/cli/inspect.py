"""`npusweep inspect`."""

from typing import TYPE_CHECKING, Annotated

import typer

from npusweep.cli.options import (
    InputOption,
    JsonOption,
    LevelOption,
    ModelArgument,
    NoVerifyOption,
    OptimizerOption,
    SamplesOption,
    single_model,
)
from npusweep.cli.streams import console
from npusweep.errors import ModelError

if TYPE_CHECKING:
    from npusweep.config.resolved_sweep import ModelSpec, Settings
    from npusweep.devices.device import Device
    from npusweep.results.records import PairRecord


def inspect(
    model: ModelArgument,
    device: Annotated[
        str, typer.Option("--device", "-d", metavar="D", help="A catalogue name or a YAML file.")
    ],
    level: LevelOption = None,
    optimizers: OptimizerOption = None,
    inputs: InputOption = None,
    samples: SamplesOption = None,
    zero_weights: Annotated[
        float | None,
        typer.Option(
            min=0,
            max=1,
            metavar="SHARE",
            help="The share of weights that are zero, if the file can't show it.",
        ),
    ] = None,
    free_io_layouts: Annotated[
        bool, typer.Option("--free-io-layouts", help="Let inputs and outputs be channels-first or -last.")
    ] = False,
    no_verify: NoVerifyOption = False,
    as_json: JsonOption = False,
) -> None:
    """Simulate one model on one device, and show where the time goes and what would save some."""
    from npusweep.cli.settings import settings_of
    from npusweep.devices.catalogue import load_device

    spec = single_model(model, inputs, samples).model_copy(
        update={"zero_weights": zero_weights, "io_layouts": "free" if free_io_layouts else "model"}
    )
    target = load_device(device)
    pair = _simulate_pair(spec, target, settings_of(level, optimizers), verify=not no_verify)
    if as_json:
        from npusweep.report.json_documents import pair_json

        print(pair_json(pair))
    elif pair.error is None:
        from npusweep.report.terminal import show_pair

        show_pair(console(), pair, target)
    if pair.error is not None:
        raise ModelError(pair.error)


def _simulate_pair(
    spec: "ModelSpec", device: "Device", settings: "Settings", *, verify: bool
) -> "PairRecord":
    from npusweep.config.resolved_sweep import DEFAULT_VARIANT
    from npusweep.jobs.model_steps import lower_model
    from npusweep.results.records import PairRecord, cause_of
    from npusweep.simulation.simulate import simulate

    record, graph = lower_model(spec, DEFAULT_VARIANT, settings, verify=verify)
    if graph is None:
        return PairRecord(record, device.name, error=record.error)
    try:
        simulation = simulate(graph, device, plan_layouts=settings.optimization.plans_layouts, advise=True)
        return PairRecord(record, device.name, simulation)
    except Exception as error:
        return PairRecord(record, device.name, error=cause_of(error))
