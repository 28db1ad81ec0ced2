toolchain: OpenExplorer, with Softmax on the BPU
limits_known: false
operators: [Conv, ConvTranspose, Gemm, MatMul, LSTM, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, resize,
  Relu, Clip, LeakyRelu, PRelu, Elu, Gelu, Sigmoid, HardSigmoid, HardSwish, Swish, Mish, Tanh, Softplus, Abs, Exp,
  Log, Sqrt, Reciprocal, Floor, Ceil, Sin, Cos, Atan, Add, Sub, Sum, Mul, Div, Pow, Min, Max, Equal, Greater, GreaterOrEqual,
  Less, LessOrEqual, BatchNormalization, LayerNormalization, RMSNormalization, Softmax, ReduceMean, ReduceSum, ReduceMax,
  ArgMax, ArgMin, Transpose, Concat, Split, Slice, Pad, Tile, Expand, DepthToSpace, SpaceToDepth, Gather, GatherElements,
  GridSample, TopK]
limits:
  Conv:
    max_kernel: [31, 31]
    max_dilation: 16
  ConvTranspose:
    max_kernel: [14, 14]
    max_dilation: 1
  MaxPool: {max_dilation: 1}
  Pow: {constant_second_operand: true}
  Pad:
    pad_modes: [constant]
  resize:
    resizes:
    - modes: [nearest, linear]
max_rank: 6
fusion: [activation, scale, add, pad, concat, slice, silu]
in_place: true
provenance:
  fusion: 'assumed: what most compilers fuse'
  limits: 'assumed: the list for the RDK Ultra, whose BPU is of the same generation (D-Robotics/rdk_doc, supported_op_list.md)'
  max_rank: 'assumed: that list allows five axes for arithmetic, and ten for moving data'
  operators: 'assumed: the list for the RDK Ultra, whose BPU is of the same generation (D-Robotics/rdk_doc, supported_op_list.md). PRelu, Gelu, LayerNormalization and the functions that are built from listed
    operators are added'
