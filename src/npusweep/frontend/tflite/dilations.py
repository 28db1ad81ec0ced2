"""Recover a dilated convolution from SPACE_TO_BATCH_ND, an undilated convolution and BATCH_TO_SPACE_ND.

TensorFlow's converter leaves these three operators unfused when the batch is dynamic. Vendors' compilers run
them as one layer.
"""

from collections import Counter
from dataclasses import replace

import numpy as np
import onnx_ir as ir
from tflite import Padding

from npusweep.frontend.tflite.contents import ABSENT, Subgraph, TfliteOperator, TfliteTensor
from npusweep.ir.shapes.facts import NumpyArray

# The kind of a no-op that replaces a removed operator, so that the other operators keep their indices in
# messages.
PASS_THROUGH = "(passes its input through)"

_CONVOLUTIONS = ("CONV_2D", "DEPTHWISE_CONV_2D")
# A 1-D convolution is a 2-D convolution between two of these operators, which add and remove a height of 1.
_VIEWS = ("EXPAND_DIMS", "RESHAPE", "SQUEEZE")
_DENSE_OPTIONS = ("StrideH", "StrideW", "DilationHFactor", "DilationWFactor")


def with_dilations(subgraph: Subgraph) -> Subgraph:
    """Return the subgraph with each such three-operator pattern replaced by a dilated convolution.

    The convolution's padding is given in ONNX's order, in an extra option called `Pads`.
    """
    if not (starts := [one for one in subgraph.operators if one.kind == "SPACE_TO_BATCH_ND"]):
        return subgraph
    reads = Counter([*subgraph.outputs, *(index for one in subgraph.operators for index in one.inputs)])
    only_consumer = {
        one.inputs[0]: one for one in subgraph.operators if one.inputs and reads[one.inputs[0]] == 1
    }
    changed: dict[TfliteOperator, TfliteOperator] = {}
    for operator in starts:
        chain = [operator]
        while chain[-1].kind != "BATCH_TO_SPACE_ND" and len(chain) < 5:
            if len(chain[-1].outputs) != 1 or chain[-1].outputs[0] not in only_consumer:
                break
            chain.append(only_consumer[chain[-1].outputs[0]])
        changed.update(zip(chain, _dilated(chain, subgraph), strict=False))
    height_axis = TfliteTensor("height_axis", ir.DataType.INT32, (), content=np.array(1, np.int32))
    operators = tuple(changed.get(one, one) for one in subgraph.operators)
    return replace(subgraph, tensors=(*subgraph.tensors, height_axis), operators=operators)


def _dilated(chain: list[TfliteOperator], subgraph: Subgraph) -> list[TfliteOperator]:
    """Return a replacement for each operator of the chain, or [] if the chain is no dilated convolution."""
    if (
        len(chain) not in (3, 5)
        or chain[-1].kind != "BATCH_TO_SPACE_ND"
        or any(one.is_custom for one in chain)
    ):
        return []
    first, convolution, last, rank = chain[0], chain[len(chain) // 2], chain[-1], 2 if len(chain) == 3 else 1
    split, joined = _blocks_and_edges(first, subgraph, rank), _blocks_and_edges(last, subgraph, rank)
    if split is None or joined is None or not _is_dense(convolution):
        return []
    blocks, pads = split[0], split[1] - joined[1]
    if (blocks != joined[0]).any() or (pads < 0).any():
        return []
    if rank == 1:
        blocks, pads = np.array([1, *blocks]), np.array([[0, 0], *pads])
    options = {
        "DilationHFactor": int(blocks[0]),
        "DilationWFactor": int(blocks[1]),
        "Pads": pads.T.ravel().tolist(),
    }
    middle = [replace(convolution, options={**convolution.options, **options})]
    if rank == 1:
        into, out_of = chain[1], chain[3]
        if not (_changes_height(into, subgraph) and _changes_height(out_of, subgraph)):
            return []
        middle.insert(0, replace(into, kind="EXPAND_DIMS", inputs=(into.inputs[0], len(subgraph.tensors))))
        middle.append(replace(out_of, kind="SQUEEZE", options={"SqueezeDims": [1]}))
    return [replace(first, kind=PASS_THROUGH), *middle, replace(last, kind=PASS_THROUGH)]


def _blocks_and_edges(
    operator: TfliteOperator, subgraph: Subgraph, rank: int
) -> tuple[NumpyArray, NumpyArray] | None:
    """Return the block sizes and the edges of a SPACE_TO_BATCH_ND or BATCH_TO_SPACE_ND, if both are constant.

    The edges are the amounts padded or cropped at the start and the end of each axis.
    """
    if len(operator.inputs) != 3 or ABSENT in operator.inputs:
        return None
    blocks, edges = (subgraph.tensors[index].content for index in operator.inputs[1:])
    if blocks is None or edges is None or (blocks.shape, edges.shape) != ((rank,), (rank, 2)):
        return None
    return (blocks, edges) if blocks.dtype == edges.dtype == np.int32 else None


def _is_dense(operator: TfliteOperator) -> bool:
    options = operator.options
    has_no_gaps = all(options.get(name) == 1 for name in _DENSE_OPTIONS)
    return operator.kind in _CONVOLUTIONS and options.get("Padding") == Padding.VALID and has_no_gaps


def _changes_height(view: TfliteOperator, subgraph: Subgraph) -> bool:
    line, image = sorted(
        (subgraph.tensors[index].shape for index in (view.inputs[0], view.outputs[0])), key=len
    )
    return view.kind in _VIEWS and len(line) == 3 and image[1:] == (1, *line[1:])
