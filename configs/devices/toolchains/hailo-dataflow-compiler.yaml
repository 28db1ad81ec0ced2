operators: [convolution, matmul, recurrent, pooling, activation, elementwise, normalization, softmax, reduction,
  resize, movement]
max_rank: 6
fusion: [activation, scale, add, pad, silu, mish, rsqrt]
provenance:
  fusion: 'assumed: a layer has an activation unit, and can add a second stream'
  max_rank: 'assumed: Swin, which the Hailo Model Zoo runs, has tensors of rank 6'
  operators: 'assumed: the Hailo Model Zoo runs CNNs and transformers whole; no list of limits was found'
