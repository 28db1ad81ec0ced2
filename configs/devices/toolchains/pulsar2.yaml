toolchain: Pulsar2 3.2
operators: [Conv, ConvTranspose, Gemm, MatMul, LSTM, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, resize,
  Relu, Clip, LeakyRelu, PRelu, Elu, Gelu, Erf, Sigmoid, HardSigmoid, HardSwish, Swish, Mish, Tanh, Softplus, Abs,
  Exp, Sqrt, Floor, Ceil, Round, Sin, Cos, Add, Sub, Mul, Div, Pow, Min, Max, Where, Cast, Equal, Greater, GreaterOrEqual,
  Less, LessOrEqual, And, Xor, Not, BatchNormalization, LayerNormalization, RMSNormalization, InstanceNormalization,
  GroupNormalization, LpNormalization, Softmax, LogSoftmax, ReduceMean, ReduceSum, ReduceMax, ReduceMin, ReduceL2,
  ArgMax, ArgMin, Transpose, Concat, Split, Slice, Pad, Tile, Expand, DepthToSpace, SpaceToDepth, Gather, GatherElements,
  GatherND, ScatterElements, ScatterND, GridSample, RoiAlign, TopK]
limits:
  ConvTranspose: {max_dilation: 1}
  MaxPool: {max_dilation: 1}
  Pow: {constant_second_operand: true}
  Pad:
    pad_modes: [constant]
  resize:
    resizes:
    - modes: [nearest, linear]
limits_known: false
max_rank: 6
computes_indices: true
fusion: [activation, scale, add, pad, concat, slice, silu]
in_place: true
provenance:
  computes_indices: 'published: AXERA-TECH/pulsar2-docs-en, source/appendix/op_support_list_ax650.md, whose Cast takes int32'
  fusion: 'assumed: what most compilers fuse'
  limits: 'published: AXERA-TECH/pulsar2-docs-en, source/appendix/op_support_list_ax650.md'
  max_rank: 'assumed: the list sets no limit on ranks'
  operators: 'published: AXERA-TECH/pulsar2-docs-en, source/appendix/op_support_list_ax650.md'
