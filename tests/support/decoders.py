"""Small decoders with a dynamic key-value cache, in the forms that exporters write."""

import numpy as np
import onnx
from graphs import parsed

VOCABULARY, HEADS, CACHED_HEADS, HEAD_SIZE, LAYERS = 512, 4, 2, 16, 2
WIDTH, CACHED_WIDTH = HEADS * HEAD_SIZE, CACHED_HEADS * HEAD_SIZE
PRODUCT_WEIGHTS = LAYERS * 2 * WIDTH * (WIDTH + CACHED_WIDTH) + WIDTH * VOCABULARY

# This is attention as Optimum traces it. Concat appends to the cache, and shapes are computed at run time.
_TRACED = """
    q{n}_split = Reshape(q{n}, to_heads)
    q{n}_heads = Transpose<perm=[0,2,1,3]>(q{n}_split)
    q{n}_grouped = Reshape(q{n}_heads, to_groups)
    k{n}_split = Reshape(k{n}, to_heads)
    k{n}_heads = Transpose<perm=[0,2,1,3]>(k{n}_split)
    v{n}_split = Reshape(v{n}, to_heads)
    v{n}_heads = Transpose<perm=[0,2,1,3]>(v{n}_split)
    present_{n}_key = Concat<axis=2>(past_key_values_{n}_key, k{n}_heads)
    present_{n}_value = Concat<axis=2>(past_key_values_{n}_value, v{n}_heads)
    scores{n} = Einsum<equation="bhqd,bhkd->bhqk">(q{n}_grouped, present_{n}_key)
    masked{n} = Add(scores{n}, mask)
    shares{n} = Softmax<axis=-1>(masked{n})
    mixed{n} = MatMul(shares{n}, present_{n}_value)
    heads_shape{n} = Shape(q{n}_heads)
    mixed{n}_heads = Reshape(mixed{n}, heads_shape{n})
    mixed{n}_tokens = Transpose<perm=[0,2,1,3]>(mixed{n}_heads)
    input_shape{n} = Shape(x{n})
    a{n} = Reshape(mixed{n}_tokens, input_shape{n})
"""
_TRACED_MASK = """
    seen = Cast<to=1>(attention_mask)
    logarithm = Log(seen)
    mask = Unsqueeze(logarithm, middle)
"""
# This is attention as onnxruntime-genai's builder writes it. It is one operator, whose lengths are computed
# from the mask.
_BUILT = f"""
    a{{n}}, present_{{n}}_key, present_{{n}}_value = com.microsoft.GroupQueryAttention
        <num_heads={HEADS}, kv_num_heads={CACHED_HEADS}>
        (q{{n}}, k{{n}}, v{{n}}, past_key_values_{{n}}_key, past_key_values_{{n}}_value, last_seen, total)
"""
_BUILT_MASK = """
    counts = ReduceSum<keepdims=0>(attention_mask, second)
    last = Sub(counts, one)
    last_seen = Cast<to=6>(last)
    mask_shape = Shape(attention_mask)
    length = Gather(mask_shape, one)
    total = Cast<to=6>(length)
"""
_LAYER = """
    q{n} = MatMul(x{n}, wq{n})
    k{n} = MatMul(x{n}, wk{n})
    v{n} = MatMul(x{n}, wv{n})
    {attention}
    o{n} = MatMul(a{n}, wo{n})
    x{next} = Add(x{n}, o{n})
"""


def macs(new_tokens, cached_tokens):
    return new_tokens * (PRODUCT_WEIGHTS + LAYERS * 2 * WIDTH * (cached_tokens + new_tokens))


def decoder(style, mask_length="total_sequence_length"):
    """Return a small decoder in the style of one exporter. `style` is `optimum` or `genai`."""
    mask, attention = {"optimum": (_TRACED_MASK, _TRACED), "genai": (_BUILT_MASK, _BUILT)}[style]
    caches = [f"{n}_{part}" for n in range(LAYERS) for part in ("key", "value")]
    cache_type = f"float[batch_size,{CACHED_HEADS},%s,{'kv_cache_dim' if style == 'genai' else HEAD_SIZE}]"
    inputs = [
        "int64[batch_size,sequence_length] input_ids",
        f"int64[batch_size,{mask_length}] attention_mask",
    ]
    inputs += [f"{cache_type % 'past_sequence_length'} past_key_values_{name}" for name in caches]
    outputs = [f"float[batch_size,sequence_length,{VOCABULARY}] logits"]
    outputs += [f"{cache_type % 'total_sequence_length'} present_{name}" for name in caches]
    layers = "".join(_LAYER.format(n=n, next=n + 1, attention=attention.format(n=n)) for n in range(LAYERS))
    sizes = {"embedding": (VOCABULARY, WIDTH), "head": (WIDTH, VOCABULARY)}
    for n in range(LAYERS):
        sizes |= {f"w{name}{n}": (WIDTH, WIDTH if name in "qo" else CACHED_WIDTH) for name in "qkvo"}
    random = np.random.default_rng(0)
    model = parsed(
        f"""g ({", ".join(inputs)}) => ({", ".join(outputs)}) {{
            x0 = Gather(embedding, input_ids) {mask} {layers} logits = MatMul(x{LAYERS}, head)
        }}""",
        to_heads=np.array([0, 0, -1, HEAD_SIZE]),
        to_groups=np.array([0, CACHED_HEADS, -1, HEAD_SIZE]),
        middle=np.array([1, 2]),
        second=np.array([1]),
        one=np.array(1),
        **{name: random.normal(0, 0.1, size).astype(np.float32) for name, size in sizes.items()},
    )
    _with_dots(model.graph)
    return model


def _with_dots(graph):
    """Rename the caches to names such as `past_key_values.0.key`, which ONNX's text syntax can't express."""

    def dotted(name):
        return ".".join(name.rsplit("_", 2)) if name.startswith(("past_key_values_", "present_")) else name

    for value in (*graph.input, *graph.output):
        value.name = dotted(value.name)
    for node in graph.node:
        node.input[:], node.output[:] = map(dotted, node.input), map(dotted, node.output)


def write_decoder(path, style="optimum", **options):
    onnx.save(decoder(style, **options), path, save_as_external_data=True, location=f"{path.name}.data")
    return path
