toolchain: Voyager SDK 1.2.5, with the operators of a later release
limits_known: false
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, PRelu, Selu, Sigmoid, Swish, HardSigmoid, HardSwish, Tanh, Add, Sub, Mul, Div, BatchNormalization,
  Softmax, ReduceMean, Resize, Concat, Split, Slice, Pad, Transpose]
limits:
  Div: {constant_second_operand: true}
  ReduceMean:
    axes: [height, width]
max_partitions: 1
fusion: [activation, scale, add, pad, slice, silu]
in_place: true
provenance:
  fusion: 'assumed: what most compilers fuse, except that a Concat is a layer (axelera-ai-hub/voyager-sdk, docs/reference/compiler/compiler-config-ref.md)'
  limits: 'assumed: the forms that equal a Mul and a GlobalAveragePool'
  max_partitions: 'published: axelera-ai-hub/voyager-sdk, docs/reference/compiler/onnx-support.md; the host runs only a preamble and a postamble'
  operators: 'published: axelera-ai-hub/voyager-sdk, docs/reference/compiler/onnx-support.md; most have constraints, which are not modelled. Swish, Div and ReduceMean are added, where they equal listed
    operators'
