"""Seeded random compute graphs, for property tests of plans and simulations."""

from hypothesis import strategies as st

from npusweep.ir.graph.compute_graph import ComputeGraph, ComputeNode, Tensor
from npusweep.ir.operators import kinds

channel_counts = st.sampled_from([1, 3, 8, 17, 64, 200, 512])


@st.composite
def networks(draw):
    """Draw a network of convolutions, pools, activations, concatenations and skip connections."""
    shape = (
        draw(st.integers(1, 2)),
        draw(channel_counts),
        draw(st.integers(1, 120)),
        draw(st.integers(1, 120)),
    )
    made = [Tensor("x", shape)]
    nodes = [ComputeNode("x", kinds.Input(shape))]
    for index in range(draw(st.integers(1, 7))):
        name, source = f"n{index}", made[-1]
        shape, inputs = source.shape, [source.name]
        match draw(
            st.sampled_from(["conv", "conv", "depthwise", "pool", "relu", "add", "add", "concat", "softmax"])
        ):
            case "conv" | "depthwise" as choice:
                kernel, stride = draw(st.sampled_from([1, 3, 7])), draw(st.integers(1, 2))
                groups, channels = (1, draw(channel_counts)) if choice == "conv" else (shape[1], shape[1])
                weights = Tensor(f"w{index}", (channels, shape[1] // groups, kernel, kernel), constant=True)
                nodes.append(ComputeNode(weights.name, kinds.Constant(), outputs=[weights]))
                kind = kinds.Convolution((kernel, kernel), (stride, stride), groups=groups)
                shape = (shape[0], channels, *(-(-size // stride) for size in shape[2:]))
                inputs.append(weights.name)
            case "pool":
                kind = kinds.Pooling((3, 3))
            case "relu":
                kind = kinds.Activation("Relu")
            case "softmax":
                kind = kinds.Softmax((draw(st.integers(1, 3)),))
            case "concat":
                other = draw(st.sampled_from([one for one in made if one.shape[2:] == shape[2:]]))
                kind, shape = (
                    kinds.DataMovement(per_axis=True),
                    (shape[0], shape[1] + other.shape[1], *shape[2:]),
                )
                inputs.append(other.name)
            case _:
                kind = kinds.Elementwise("Add")
                inputs.append(draw(st.sampled_from([one.name for one in made if one.shape == shape])))
        made.append(Tensor(name, shape))
        nodes.append(ComputeNode(name, kind, inputs, [made[-1]]))
    return ComputeGraph([*nodes, ComputeNode("y", kinds.Output(made[-1].shape), [made[-1].name])])
