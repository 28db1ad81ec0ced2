toolchain: ST Edge AI Core 2.0.0 and 3.0.0, with default options
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, PRelu, Sigmoid, Tanh, HardSigmoid, HardSwish, Add, Sub, Sum, Mul, BatchNormalization, ReduceMean, resize,
  Concat, Split, Slice, Pad, Transpose, Gelu, Exp, Sqrt, Erf, Abs, Div, Pow, ReduceMax]
limits:
  convolution:
    max_kernel: [3, 6]
    constant_second_operand: true
  ConvTranspose: {constant_second_operand: true}
  pooling:
    max_kernel: [3, 3]
  matmul: {constant_second_operand: true}
  Div: {constant_second_operand: true}
  Pow: {constant_second_operand: true}
  reduction:
    axes: [height, width]
  resize:
    resizes:
    - modes: [nearest]
      coordinates: [asymmetric]
      roundings: [floor]
fusion: [activation, scale, add, pad, concat]
decompositions: [windows]
in_place: true
reorders: true
provenance:
  decompositions: 'assumed: ST''s list splits large windows; its 7 × 7 stems take 6 to 8 bytes of RAM for each output'
  in_place: 'assumed: the RAM that ST''s model zoo reports is near the least that the networks can take'
  limits: 'published: ST Edge AI Core, ST Neural-ART operator support, as quoted by public projects'
  limits.convolution.max_kernel: 'assumed: its 7 × 7 stems take the memory of 32-bit partial sums, so large kernels are split; into fewer pieces at a stride of 2'
  operators: 'published: ST Edge AI Core, ST Neural-ART operator support, as quoted by public projects'
  reorders: 'assumed: as in_place'
