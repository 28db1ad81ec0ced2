"""Load, freeze, verify and lower one model. Any failure is reported in its `ModelRecord`, and not raised.

A sweep runs this code in the model's own process; `npusweep inspect` and `npusweep freeze` call it directly.
"""

from dataclasses import replace

from npusweep.analysis.advice.model_options import options_of
from npusweep.analysis.freeze import freeze
from npusweep.analysis.preparation.model_record import ModelRecord
from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.devices.device import Device
from npusweep.errors import cause_of
from npusweep.frontend.freezing.freeze_graph import ChangedOutputsError
from npusweep.frontend.freezing.frozen_graph import lower
from npusweep.frontend.freezing.outcome import FrozenModel
from npusweep.frontend.loading.decoder_inputs import pin_decoder
from npusweep.frontend.loading.hub import download
from npusweep.frontend.loading.loader import load
from npusweep.ir.graph.compute_graph import ComputeGraph
from npusweep.ir.graph.model_facts import facts_of

_WEIGHTS_UNREAD = "a language model is frozen without reading its weights"


def freeze_model(
    spec: ModelSpec,
    variant: str,
    settings: Settings,
    *,
    verify: bool,
    keep_dynamic: bool = False,
    device: Device | None = None,
) -> tuple[ModelRecord, FrozenModel | None]:
    """Load, freeze and verify a model. After a failure the model is None, and the record has the error."""
    try:
        source = spec.source if spec.hub is None else download(spec.hub)
        keep_dynamic = keep_dynamic or spec.llm is not None
        model = load(
            source,
            name=spec.name,
            inputs=spec.inputs,
            dims=spec.dims,
            samples=spec.samples,
            keep_dynamic=keep_dynamic,
            llm=spec.llm,
        ).at_sizes(spec.sizes)
        if spec.llm is not None and not model.is_converted:
            model = pin_decoder(model, spec.llm)
        frozen = freeze(
            model,
            replace(settings.freezing, target_device=device),
            settings.optimization,
            custom_optimizers=[entry.optimizer for entry in settings.custom_optimizers],
            verify=verify and spec.llm is None,
        )
    except ChangedOutputsError as error:
        return replace(_record_of(error.frozen, spec, variant), error=str(error)), None
    except Exception as error:
        return ModelRecord(spec.name, variant, error=cause_of(error)), None
    record = _record_of(frozen, spec, variant)
    return replace(record, verification_note=_WEIGHTS_UNREAD) if verify and spec.llm else record, frozen


def _record_of(frozen: FrozenModel, spec: ModelSpec, variant: str) -> ModelRecord:
    return ModelRecord(
        spec.name,
        variant,
        nodes_before=frozen.nodes_before,
        nodes_after=frozen.nodes_after,
        verified=frozen.verification.verdict,
        verification_note=frozen.verification.reason,
        assumptions=frozen.model.assumptions,
        passes=frozen.passes,
    )


def lower_model(
    spec: ModelSpec, variant: str, settings: Settings, *, verify: bool, list_options: bool = True
) -> tuple[ModelRecord, ComputeGraph | None]:
    """Freeze and lower a model, which is all the work that doesn't depend on the device.

    After a failure the graph is None, and the record has the error.
    """
    record, frozen = freeze_model(spec, variant, settings, verify=verify)
    if frozen is None:
        return record, None
    try:
        graph = lower(frozen, sizes=spec.sizes).with_zero_weights(spec.zero_weights)
        options = options_of(frozen, graph, spec) if list_options else record.options
        return replace(record, facts=facts_of(graph), options=options), replace(
            graph,
            free_io_layouts=spec.io_layouts == "free",
            precision=settings.precision or spec.precision,
            llm=spec.llm,
        )
    except Exception as error:
        return replace(record, error=cause_of(error)), None
