"""Pin a model's dynamic input dimensions to fixed sizes."""

import json
import re
import shlex
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Integral

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.formats.typed_names import suggestion
from npusweep.frontend.loading.leading_lengths import lengths_among
from npusweep.frontend.loading.node_definitions import schema_of
from npusweep.frontend.loading.samples import sample_feeds
from npusweep.ir.model import Samples
from npusweep.ir.shapes.dims import Symbol
from npusweep.ir.shapes.onnx_values import all_nodes

MAX_SIZE = 2**31 - 1
# The key in `model.meta` under which a converted TFLite model keeps its original, possibly dynamic, input
# shapes.
DECLARED_SHAPES = "npusweep.declared_shapes"

# A dimension as a file declares it: a fixed size, a dynamic dimension's name, or None if dynamic and unnamed.
DeclaredDim = int | str | None
# A function that takes the pinned sizes of named dimensions and returns default sizes for the others. It
# raises `ModelError` for a pinned size at which the model can't run.
DefaultSizes = Callable[[Mapping[str, int]], Mapping[str, int]]
# Exporters write these in place of a name to mean "unknown", so two such dimensions need not have the same
# size.
_NOT_NAMES = {None, "", "?", "None", "-1"}
_LENGTH_OR_COUNT = re.compile(r"seq|len|time|step|frame|token|sample|height|width|^(num|n)_")
_UNPINNED_DECODER = (
    "dynamic input dimensions are not pinned, and the model looks like a language model with a key-value "
    "cache. Add `llm: {prompt_tokens: 128, context_tokens: 160}` to the model's entry in the sweep file, or "
    "pass `--prompt-tokens 128` or `--context-tokens 160`. To simulate any other kind of step, pin the sizes "
    "with `dims` and `inputs`."
)


def pin_inputs(
    model: ir.Model,
    inputs: Mapping[str, Sequence[int]],
    dims: Mapping[str, int],
    *,
    keep_dynamic: bool,
    default_sizes: DefaultSizes | None = None,
    samples: Samples | None = None,
) -> tuple[str, ...]:
    """Set the inputs' shapes in place, and return a sentence for each size that had to be assumed.

    Unless `keep_dynamic` is set, the samples supply the sizes that `inputs` and `dims` leave dynamic.
    """
    values = {
        value.name or "": value
        for value in model.graph.inputs
        if not value.is_initializer() and isinstance(value.type, ir.TensorType)
    }
    declared = {name: dims_of(value) for name, value in values.items()}
    sizes = _checked_dims(dims, declared)
    shapes = dict(declared)
    for name, shape in inputs.items():
        if name not in declared:
            raise ModelError(_no_such_input(name, list(declared), model.graph))
        shapes[name] = _checked_shape(name, shape, declared[name], sizes)
    assumptions: tuple[str, ...] = ()
    if samples is not None and not keep_dynamic:
        assumptions = _take_from_samples(samples, model, shapes, sizes)
    defaults = default_sizes(sizes) if default_sizes else {}
    if not keep_dynamic:
        assumptions += (*_assume_defaults(defaults, sizes), *_assume_batch_of_one(model, shapes, sizes))
    shapes = {name: None if shape is None else _sized(shape, sizes) for name, shape in shapes.items()}
    if not keep_dynamic:
        _refuse_unpinned(shapes)
    for name, pinned in shapes.items():
        if pinned is not None:
            values[name].shape = _denoted(pinned, values[name].shape)
    _update_declared_shapes(model, sizes)
    return assumptions


def declared_shapes(model: ir.Model) -> dict[str, list[DeclaredDim]]:
    """Return the shape that the file declares for each input that has one. Call this before `pin_inputs`."""
    own = {value.name or "": dims_of(value) for value in model.graph.inputs if not value.is_initializer()}
    return model.meta.pop(DECLARED_SHAPES, None) or {name: shape for name, shape in own.items() if shape}


def has_cache(input_names: Iterable[str]) -> bool:
    """Return whether the input names include a language model's key-value cache."""
    return any(name.startswith("past_key_values") for name in input_names)


def dims_of(value: ir.Value) -> list[DeclaredDim] | None:
    if value.shape is None:
        return None
    dims = [dim if isinstance(dim, int) else dim.value for dim in value.shape]
    return [None if dim in _NOT_NAMES or (isinstance(dim, int) and dim < 0) else dim for dim in dims]


def _sized(shape: Sequence[DeclaredDim], sizes: Mapping[str, int]) -> list[DeclaredDim]:
    return [sizes.get(dim, dim) if isinstance(dim, str) else dim for dim in shape]


def shown(shape: Sequence[DeclaredDim]) -> str:
    return "[" + ", ".join("?" if dim is None else str(dim) for dim in shape) + "]"


def checked_size(size: object, subject: str) -> int:
    if isinstance(size, bool) or not isinstance(size, Integral) or not 0 <= int(size) <= MAX_SIZE:
        raise ModelError(f"{subject} is pinned to {size!r}; a size is a whole number from 0 to {MAX_SIZE:,}.")
    return int(size)


def _checked_dims(
    dims: Mapping[str, int], declared: Mapping[str, list[DeclaredDim] | None]
) -> dict[str, int]:
    names = sorted({dim for shape in declared.values() for dim in shape or () if isinstance(dim, str)})
    for name in dims:
        if name not in names:
            known = (
                f"The named dimensions are: {', '.join(names)}."
                if names
                else "No input dimension has a name."
            )
            raise ModelError(f"no input has a dimension called '{name}'.{suggestion(name, names)} {known}")
    return {name: checked_size(size, f"the dimension '{name}'") for name, size in dims.items()}


def _no_such_input(name: str, names: list[str], graph: ir.Graph) -> str:
    known = f"The inputs to pin are: {', '.join(names) or 'none'}."
    if name in graph.initializers:
        return f"'{name}' is a weight, so it can't be pinned. {known}"
    return f"the model has no tensor input called '{name}'.{suggestion(name, names)} {known}"


def _checked_shape(
    name: str, given: Sequence[int], declared: list[DeclaredDim] | None, sizes: dict[str, int]
) -> list[DeclaredDim]:
    """Return the `given` shape of an input, or raise `ModelError` if it contradicts the declared shape.

    The size that the shape gives to each named dimension is added to `sizes`.
    """
    shape = [checked_size(size, f"a dimension of the input '{name}'") for size in given]
    if declared is None:
        return list(shape)
    subject = f"the input '{name}' is {shown(declared)}, so it can't be pinned to {shown(shape)}"
    if len(shape) != len(declared):
        raise ModelError(f"{subject}: it has {len(declared)} dimensions, not {len(shape)}.")
    for axis, (dim, size) in enumerate(zip(declared, shape, strict=True)):
        if isinstance(dim, int) and dim != size:
            raise ModelError(f"{subject}: dimension {axis} is fixed at {dim}.")
        if isinstance(dim, str) and sizes.setdefault(dim, size) != size:
            raise ModelError(f"{subject}: '{dim}' is already pinned to {sizes[dim]}.")
    return list(shape)


def _take_from_samples(
    samples: Samples, model: ir.Model, shapes: dict[str, list[DeclaredDim] | None], sizes: dict[str, int]
) -> tuple[str, ...]:
    unpinned = [name for name, shape in shapes.items() if not _is_fixed(shape and _sized(shape, sizes))]
    if not unpinned:
        return ()
    feed = sample_feeds(samples, model, may_have_others=True)[0]
    for name in unpinned:
        try:
            shapes[name] = _checked_shape(name, feed[name].shape, shapes[name], sizes)
        except ModelError as failure:
            raise ModelError(f"the samples don't fit: {failure}") from None
    listed = ", ".join(f"'{name}' {list(feed[name].shape)}" for name in unpinned)
    return (f"Inputs that are not pinned take their shapes from the samples: {listed}.",)


def _is_fixed(shape: Sequence[DeclaredDim] | None) -> bool:
    return shape is not None and all(isinstance(dim, int) for dim in shape)


def _assume_defaults(defaults: Mapping[str, int], sizes: dict[str, int]) -> tuple[str, ...]:
    assumed = {name: size for name, size in defaults.items() if name not in sizes}
    if not assumed:
        return ()
    sizes.update(assumed)
    listed = ", ".join(f"'{name}' as {size}" for name, size in assumed.items())
    return (f"Dimensions that are not pinned are taken at the model's default sizes: {listed}.",)


def _assume_batch_of_one(
    model: ir.Model, shapes: dict[str, list[DeclaredDim] | None], sizes: dict[str, int]
) -> tuple[str, ...]:
    assumptions = []
    for name, shape in _led_by_a_batch(model, shapes, sizes).items():
        if shape[0] in sizes:
            continue
        if isinstance(shape[0], str):
            sizes[shape[0]] = 1
        called = f" '{shape[0]}'" if shape[0] else ""
        assumptions.append(
            f"The leading dimension{called} of input '{name}' is not pinned: taken as batch 1."
        )
        shapes[name] = [1, *shape[1:]]
    return tuple(assumptions)


def _led_by_a_batch(
    model: ir.Model, shapes: Mapping[str, list[DeclaredDim] | None], sizes: Mapping[str, int]
) -> dict[str, list[DeclaredDim]]:
    """Return the inputs whose leading dimension is still dynamic and can be taken as a batch.

    A dimension is not a batch if its name, or the way that the graph uses it, shows it to be a length.
    """
    known = {name: _sized(shape, sizes) for name, shape in shapes.items() if shape is not None}
    led = {
        name: shape
        for name, shape in shapes.items()
        if shape and not isinstance(known[name][0], int) and _may_lead_with_batch(shape)
    }
    if all(_is_called_batch(shape[0]) for shape in led.values()):
        return led
    symbolic = {
        name: tuple(
            dim if isinstance(dim, int) else Symbol((dim or f"{name}[{axis}]",))
            for axis, dim in enumerate(shape)
        )
        for name, shape in known.items()
    }
    lengths = {Symbol((name,)) for name in lengths_among(model, symbolic)}
    return {
        name: shape
        for name, shape in led.items()
        if _is_called_batch(shape[0]) or symbolic[name][0] not in lengths
    }


def _is_called_batch(dim: DeclaredDim) -> bool:
    return isinstance(dim, str) and "batch" in dim.lower()


def _may_lead_with_batch(shape: Sequence[DeclaredDim]) -> bool:
    """Return whether a shape's leading dimension can be a batch, judging by the rank and the names.

    A dimension called "batch" always can. Otherwise it can't if it is the only axis, as in a waveform, or if
    the names say that it is a length, as in [seq_len, batch, 8].
    """
    leading, *others = shape
    if _is_called_batch(leading):
        return True
    is_length = _LENGTH_OR_COUNT.search(str(leading or "").lower())
    return bool(others) and not is_length and not any(map(_is_called_batch, others))


def _refuse_unpinned(shapes: Mapping[str, list[DeclaredDim] | None]) -> None:
    problems, entries, flags = [], [], []
    for name, shape in shapes.items():
        if _is_fixed(shape):
            continue
        problems.append(f"'{name}' " + ("has no declared shape" if shape is None else f"is {shown(shape)}"))
        placeholders = ["SIZE", "..."] if shape is None else [_placeholder(dim) for dim in shape]
        entries.append(f"{as_yaml_key(name)}: [{', '.join(placeholders)}]")
        flags.append("--input " + shlex.quote(f"{name}={','.join(placeholders)}"))
    if has_cache(shapes) and not all(isinstance(dim, int) for dim in shapes.get("input_ids") or ()):
        raise ModelError(_UNPINNED_DECODER)
    if problems:
        raise ModelError(
            f"dynamic input dimensions are not pinned: {'; '.join(problems)}. "
            f"To pin them, add `inputs: {{{', '.join(entries)}}}` to the model's entry in the sweep file, "
            f"or pass `{' '.join(flags)}`, with numbers in place of the words in capitals. "
            "Real inputs, given as `samples` or `--samples`, also pin the dimensions."
        )


def as_yaml_key(name: str) -> str:
    """Return a name as a YAML key.

    Quote all but plain words, since YAML reads a name like 124 as a number.
    """
    return name if re.fullmatch(r"[^\W\d]\w*", name) else json.dumps(name, ensure_ascii=False)


def _placeholder(dim: DeclaredDim) -> str:
    """Return a dimension's text in a suggested pin: its fixed size, or a word in capitals to be filled in."""
    return str(dim).upper() if dim is not None and re.fullmatch(r"\w+", str(dim)) else "SIZE"


def _denoted(shape: Sequence[DeclaredDim], declared: ir.Shape | None) -> ir.Shape:
    """Return `shape` with the declared shape's ONNX dimension denotations, such as DATA_CHANNEL."""
    denotations = None if declared is None else map(declared.get_denotation, range(len(shape)))
    return ir.Shape(shape, denotations=denotations)


def _update_declared_shapes(model: ir.Model, sizes: Mapping[str, int]) -> None:
    """Normalise unknown sizes in nodes' declared shapes, and apply the pins to outputs of unknown operators.

    The outputs of known operators are left to shape inference, because exporters reuse a name such as
    `height` for dimensions of different sizes.
    """
    for node in all_nodes(model.graph):
        for value in node.outputs:
            if value.shape is None or all(isinstance(dim, int) and dim >= 0 for dim in value.shape):
                continue
            is_known = schema_of(node.op_type, node.domain, model.opset_imports.get(node.domain, 1))
            value.shape = _denoted(_sized(dims_of(value) or [], {} if is_known else sizes), value.shape)
