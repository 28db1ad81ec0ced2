toolchain: TPU-MLIR
limits_known: false
operators: [convolution, matmul, recurrent, pooling, activation, elementwise, normalization, softmax, reduction,
  resize, movement]
max_rank: 6
computes_indices: true
fusion: [rectifier, scale, pad, concat, slice, silu]
in_place: true
provenance:
  fusion: 'assumed: additions, and activations other than rectifiers, are instructions of their own'
  operators: 'assumed: the lanes are programmable, and whole YOLOs and transformers compile'
