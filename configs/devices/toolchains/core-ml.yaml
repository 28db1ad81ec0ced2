toolchain: Core ML
limits_known: false
operators: [convolution, matmul, pooling, activation, elementwise, normalization, softmax, reduction, resize, movement]
max_rank: 5
fusion: [activation, scale, add, pad, concat, slice, silu]
in_place: true
provenance:
  fusion: 'assumed: what most compilers fuse'
  operators: 'assumed: Apple publishes no list; a developer saw recurrent layers and Gather leave the Neural Engine (hollance/neural-engine, docs/unsupported-layers.md)'
