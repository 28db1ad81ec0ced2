"""Check a Resize against the kinds of Resize that the NPU runs."""

from collections.abc import Iterator, Sequence
from math import inf, prod

from npusweep.compiler.layout.channel_axes import ChannelAxes
from npusweep.devices.limits import ResizeForm
from npusweep.ir.graph.compute_graph import Tensor
from npusweep.ir.operators import kinds


def check_resize(
    kind: kinds.Kind, tensor: Tensor, result: kinds.Shape, axes: ChannelAxes, forms: Sequence[ResizeForm]
) -> Iterator[str]:
    source = tensor.shape
    if not (isinstance(kind, kinds.Resize) and forms) or source == result:
        return
    if tensor.name in axes.channels_first and source[:2] != result[:2]:
        yield "it resizes the batch or the channels"
    # With aligned corners, the scale applies to the gaps between pixels, of which there is one fewer.
    ends = kind.coordinates == "align_corners"
    resized = [(before, after) for before, after in zip(source, result, strict=False) if before != after]
    scales = [(after - ends) / max(1, before - ends) for before, after in resized]
    # If the input is a single pixel, the output is the same whatever the coordinates, rounding and scale.
    from_one_pixel = prod(source[2:]) == 1 and source[:2] == result[:2]
    stretched = len(scales) == 1 and sum(size > 1 for size in result[2:]) > 1
    spans = [sorted((max(1, before - ends), max(1, after - ends))) for before, after in resized]
    is_whole = all(longer % shorter == 0 for shorter, longer in spans)

    def runs(form: ResizeForm) -> bool:
        if any(after > (form.max_output_side or inf) for _, after in resized):
            return False
        return (not form.modes or kind.mode in form.modes) and (
            from_one_pixel
            or (
                (not form.coordinates or kind.coordinates in form.coordinates)
                and (not form.roundings or kind.rounding in form.roundings)
                and (not form.scales or set(scales) <= set(form.scales))
                and max(scales, default=1) <= (form.max_scale or inf)
                and not (form.whole_scales and not is_whole)
                and max(source[2:], default=1) <= (form.max_input_side or inf)
                and not (form.equal_scales and (len(set(scales)) > 1 or stretched))
            )
        )

    if not any(map(runs, forms)):
        factors = "×".join(f"{scale:.4g}" for scale in scales)
        yield f"the toolchain has no {kind.mode} Resize by {factors} with {kind.coordinates} coordinates"
