"""Lower a model at the sizes that the user pinned or that samples show, or report the missing sizes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from npusweep.errors import ModelError
from npusweep.frontend.freezing.data_sizes.file_names import with_unique_names
from npusweep.frontend.freezing.data_sizes.measuring import measure
from npusweep.frontend.freezing.data_sizes.pins import pinned_sizes
from npusweep.frontend.freezing.data_sizes.requests import UNREACHED, request_for
from npusweep.frontend.loading.input_shapes import dims_of, pin_inputs, shown
from npusweep.frontend.loading.samples import sample_feeds
from npusweep.ir.graph.compute_graph import ComputeGraph
from npusweep.ir.inference.size_faults import CannotRunAtSizesError, OpenSizesError
from npusweep.ir.inference.size_notes import some
from npusweep.ir.inference.static_shapes import StaticShapes
from npusweep.ir.lowering import from_onnx
from npusweep.ir.model import Model
from npusweep.ir.shapes.known_sizes import KnownSizes, Sizes
from npusweep.ir.shapes.sessions import CannotRunError


def lower_at_known_sizes(
    model: Model,
    lower: Callable[[Model], ComputeGraph],
    sizes: Mapping[str, Sequence[int]],
    *,
    source: Model | None = None,
    check_source: bool = False,
) -> ComputeGraph:
    """Determine the model's data-dependent sizes, then lower it with the function `lower`.

    `source` is the model before it was frozen. If `check_source` is set, every node of `source` must be able
    to run too. Raises `ModelError` if a size is unknown or a node can't run.
    """
    known, about_samples, origin = KnownSizes(), None, f"{model.path or model.name}: "
    try:
        if sizes or model.samples is not None:
            model = _ready_for_sizes(model) if source is None or _has_open_inputs(model) else model
            source = _ready_for_sizes(source) if source is not None and _has_open_inputs(source) else source
        original = (source or model).onnx
        if check_source:
            StaticShapes(original).check_runs()
        if sizes:
            known = KnownSizes(pinned_sizes(sizes, original, model.onnx))
        try:
            if model.samples is not None:
                model, known, about_samples = _with_samples(model, known)
            return lower(replace(model, known_sizes=known))
        except OpenSizesError as error:
            raise ModelError(request_for(error.sizes, original, known, about_samples)) from None
    except CannotRunAtSizesError as error:
        raise ModelError(f"{origin}{error}{_about_pins(model)}") from None
    except ModelError as error:
        raise ModelError(f"{origin}{error}") from None


def _has_open_inputs(model: Model) -> bool:
    return any(value.shape is None or not value.shape.is_static() for value in model.onnx.graph.inputs)


def _ready_for_sizes(model: Model) -> Model:
    """Return a copy with unique tensor names, in which any dynamic inputs have the samples' shapes."""
    copy = with_unique_names(model.onnx)
    notes = (
        () if model.samples is None else pin_inputs(copy, {}, {}, keep_dynamic=False, samples=model.samples)
    )
    return replace(model, onnx=copy, assumptions=(*model.assumptions, *notes))


def _with_samples(model: Model, known: KnownSizes) -> tuple[Model, KnownSizes, str]:
    """Measure the data-dependent sizes on the model's samples.

    Returns the model (with a note if the samples could not be run), the sizes, and a sentence about the
    samples for the error message in case a size is still unknown.
    """
    shapes = StaticShapes(model.onnx, known)
    shapes.check_runs()
    if model.samples is None or not shapes.depends_on_data:
        return model, known, UNREACHED
    try:
        measured = measure(model.onnx, sample_feeds(model.samples, model.onnx))
    except CannotRunError as error:
        note = f"The samples can't show the sizes, because onnxruntime can't open the model: {error}"
        return replace(model, assumptions=(*model.assumptions, note)), known, f"{note.rstrip('.')}."
    return model, _costliest(model, known, measured), UNREACHED


def _costliest(model: Model, known: KnownSizes, measured: Sequence[Sizes]) -> KnownSizes:
    """Return the sizes of the sample that needs the most MACs. Ties go to the sample with the most bytes."""
    if len(measured) == 1:
        return replace(known, measured=measured[0])
    candidates = [
        replace(known, measured=sizes, sample=f"sample {number}, the costliest of {len(measured)}")
        for number, sizes in enumerate(measured, 1)
        if sizes not in measured[: number - 1]
    ]

    def cost(candidate: KnownSizes) -> tuple[int, int]:
        try:
            graph = from_onnx.lower(replace(model, known_sizes=candidate))
        except OpenSizesError:
            return 0, 0  # the same sizes are unknown for every sample, and the caller reports them
        return graph.macs, sum(graph.bytes_of(node) * node.repeats for node in graph.nodes)

    return max(candidates, key=cost) if len(candidates) > 1 else candidates[0]


def _about_pins(model: Model) -> str:
    chosen = [
        f"'{value.name}' {shown(dims_of(value) or ())}"
        for value in model.onnx.graph.inputs
        if not all(isinstance(dim, int) for dim in model.declared_shapes.get(value.name or "", ()))
    ]
    return f" The model can't run with {some(chosen)}; other sizes may fit." if chosen else ""
