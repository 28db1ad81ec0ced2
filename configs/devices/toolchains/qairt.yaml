toolchain: QAIRT 2.42.0
operators: [convolution, matmul, recurrent, pooling, activation, elementwise, normalization, softmax, reduction,
  resize, movement]
max_rank: 6
fusion: [activation, scale, add, pad, concat, slice, silu]
in_place: true
provenance:
  fusion: 'assumed: chosen with the measurements in view'
  operators: 'assumed: every measured network of quic/ai-hub-models ran wholly on the NPU, so no limit is known'
