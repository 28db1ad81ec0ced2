toolchain: OpenVINO 2025.1, with its NPU plug-in
limits_known: false
operators: [convolution, matmul, recurrent, pooling, activation, elementwise, normalization, softmax, reduction,
  resize, movement]
max_rank: 6
computes_indices: true
fusion: [rectifier, scale, add, pad, concat, slice, silu]
in_place: true
provenance:
  fusion: 'assumed: activations other than rectifiers are layers of their own on the vector processors; chosen with the measurements in view'
  operators: 'assumed: the vector processors are programmable, so they can run what the MAC array cannot'
