"""The device-neutral graph: operators, shapes and sizes, but no weights."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from math import prod
from typing import Annotated, NamedTuple

from pydantic import Discriminator

from npusweep.errors import ModelError
from npusweep.ir.llm import LlmStep
from npusweep.ir.operators import kinds
from npusweep.ir.operators.kinds import NodeKind, Shape
from npusweep.ir.operators.table import onnx_operator_name
from npusweep.ir.precision import Precision


@cache
def bits_of(dtype: str) -> int:
    """The first number in a type's name is its width, as in `int4` and `float8_e4m3fn`."""
    width = re.search(r"\d+", dtype)
    return int(width[0]) if width else 8


class Origin(NamedTuple):
    """The weight whose values a constant holds, transposed, reshaped, repeated or in another type."""

    name: str
    # The constant's own shape, less any repeats along each axis.
    shape: Shape


@dataclass(frozen=True, slots=True)
class Tensor:
    """`dtype` is NumPy's name for the type. `zero_share` is known for weights whose values were read."""

    name: str
    shape: Shape
    dtype: str = "float32"
    constant: bool = False
    zero_share: float | None = None
    # The scales and zero points of a weight that is quantised in blocks, which are stored and read with it.
    scale_bytes: int = 0
    origin: Origin | None = None

    def __post_init__(self) -> None:
        if type(self.shape) is not tuple:  # a list could be edited after results for it were kept
            object.__setattr__(self, "shape", tuple(self.shape))

    @property
    def elements(self) -> int:
        return prod(self.shape)

    @property
    def distinct_elements(self) -> int:
        """Those of a constant that are not copies which an Expand or a Tile made."""
        return prod(self.origin.shape if self.origin else self.shape)

    @property
    def bits(self) -> int:
        return bits_of(self.dtype)

    @property
    def element_bytes(self) -> int:
        return -(-self.bits // 8)

    @property
    def bytes(self) -> int:
        return -(-self.elements * self.bits // 8) + self.scale_bytes


@dataclass(frozen=True, slots=True)
class ComputeNode:
    """One operator. Written by hand, it may leave out `op` and `outputs`; its output then takes its name."""

    name: str
    kind: Annotated[NodeKind, Discriminator("tag")]
    inputs: Sequence[str] = ()
    outputs: Sequence[Tensor] = ()
    op: str = ""
    # How often it runs, inside loops.
    repeats: int = 1
    # The If nodes that it lies in, outermost first, each with the arm's index.
    arms: tuple[tuple[str, int], ...] = ()
    # A rewrite may do pooling or scaling as a convolution, which doesn't make its MACs the model's.
    counts_macs: bool = True


@dataclass(frozen=True, slots=True)
class Alternative:
    """Other nodes that compute what `node` does; `results` stand for its outputs."""

    rule: str
    node: str
    nodes: tuple[ComputeNode, ...]
    results: tuple[str, ...]


@dataclass(frozen=True)
class ComputeGraph:
    """Nodes in an order in which they can run."""

    nodes: Sequence[ComputeNode]
    name: str = "graph"
    assumptions: tuple[str, ...] = ()
    alternatives: tuple[Alternative, ...] = ()
    # Whether the application will supply inputs, and take outputs, channels-first or -last as asked.
    free_io_layouts: bool = False
    # What to cost it as, in place of its own types.
    precision: Precision | None = None
    # The step of a language model that it was pinned to.
    llm: LlmStep | None = None
    # How many of its shapes follow from nothing, as after a node whose inputs don't suit it.
    guessed_shapes: int = 0
    # The signatures of a TFLite file that it leaves out.
    unread_signatures: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        tensors: dict[str, Tensor] = {}
        nodes = []
        for node in self.nodes:
            for name in node.inputs:
                if name not in tensors:
                    raise ModelError(
                        f"{self.name}: node '{node.name}' reads '{name}', which no earlier node makes."
                    )
            if not node.op:
                node = replace(node, op=onnx_operator_name(node.kind.implied_op()))
            if not node.outputs and not isinstance(node.kind, kinds.Output | kinds.Opaque | kinds.Branch):
                shape = node.kind.implied_shape([tensors[name].shape for name in node.inputs])
                if shape is None:
                    raise ModelError(
                        f"the output shape of node '{node.name}' ({type(node.kind).__name__}) doesn't follow "
                        "from its inputs; give it its weights, or `outputs`."
                    )
                constant = isinstance(node.kind, kinds.Constant)
                node = replace(node, outputs=(Tensor(node.name, shape, constant=constant),))
            for tensor in node.outputs:
                if tensors.setdefault(tensor.name, tensor) is not tensor:
                    raise ModelError(f"{self.name}: more than one node makes the tensor '{tensor.name}'.")
            if not (isinstance(node.inputs, tuple) and isinstance(node.outputs, tuple)):
                node = replace(node, inputs=tuple(node.inputs), outputs=tuple(node.outputs))
            nodes.append(node)
        object.__setattr__(self, "nodes", tuple(nodes))

    @cached_property
    def tensors(self) -> dict[str, Tensor]:
        return {tensor.name: tensor for node in self.nodes for tensor in node.outputs}

    @property
    def macs(self) -> int:
        """Of every node, so of both arms of an If; a simulation counts only the arm that it takes."""
        return sum(self.macs_of(node) for node in self.nodes)

    def with_zero_weights(self, share: float | None) -> "ComputeGraph":
        """Say what share of every weight is zero, for a model whose file can't show it."""
        if share is None:
            return self
        nodes = [
            replace(
                node,
                outputs=[replace(one, zero_share=share) if one.constant else one for one in node.outputs],
            )
            for node in self.nodes
        ]
        return replace(
            self,
            nodes=nodes,
            assumptions=(*self.assumptions, f"{share:.1%} of the weights are taken as zero."),
        )

    def with_alternatives(self, chosen: Sequence[Alternative]) -> "ComputeGraph":
        """With each rewrite in its node's place. The last part that does any work takes the node's name."""
        if not chosen:
            return self
        by_node = {alternative.node: alternative for alternative in chosen}
        nodes: list[ComputeNode] = []
        for node in self.nodes:
            if node.name not in by_node or node.kind.category is None:
                nodes.append(node)
                continue
            alternative = by_node[node.name]
            main = [part for part in alternative.nodes if part.kind.category != "view"][-1]
            named = replace(main, name=node.name, counts_macs=self.macs_of(node) > 0)
            nodes += [named if part is main else part for part in alternative.nodes]
            for source, result in zip(alternative.results, node.outputs, strict=True):
                view = kinds.View()
                nodes.append(
                    replace(
                        node,
                        name=f"{source}/result",
                        kind=view,
                        op="Identity",
                        inputs=(source,),
                        outputs=(result,),
                    )
                )
        counts = Counter(alternative.rule for alternative in chosen)
        note = (
            f"Rewritten for the device: {', '.join(f'{rule} ({count})' for rule, count in counts.items())}."
        )
        return replace(self, nodes=nodes, assumptions=(*self.assumptions, note), alternatives=())

    def inputs_of(self, node: ComputeNode) -> list[Tensor]:
        return list(map(self.tensors.__getitem__, node.inputs))

    def bytes_of(self, node: ComputeNode) -> int:
        """What the node reads and writes, in the model's own types."""
        return sum(tensor.bytes for tensor in (*self.inputs_of(node), *node.outputs))

    def macs_of(self, node: ComputeNode) -> int:
        """Multiply-accumulates of convolutions, matrix products and recurrent cells, without bias."""
        if not (node.counts_macs and node.outputs):
            return 0
        shapes = [self.tensors[name].shape for name in node.inputs]
        return node.kind.macs(shapes, node.outputs[0].shape) * node.repeats

    def depth_of(self, node: ComputeNode, kind: kinds.MatMul) -> int:
        return kind.depth_given([tensor.shape for tensor in self.inputs_of(node)])
