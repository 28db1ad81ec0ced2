family: vela
operators: [Conv, ConvTranspose, Gemm, MatMul, LSTM, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu,
  Clip, LeakyRelu, PRelu, Elu, Gelu, Sigmoid, HardSigmoid, HardSwish, Tanh, Abs, Neg, Exp, Log, Add, Sub, Sum, Mul,
  Min, Max, BatchNormalization, Softmax, ReduceMean, ReduceSum, ReduceMax, ReduceMin, ArgMax, resize, Concat, Split,
  Slice, Pad, Tile, Transpose, Div, Cast, Where, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, And, Or, Not,
  Gather, ScatterND]
limits:
  Gather:
    axes: [batch]
  ScatterND: {constant_second_operand: true}
  resize:
    resizes:
    - modes: [nearest]
      max_scale: 1024
    - modes: [linear]
      scales: [2, 4, 8, 16, 32, 64, 128, 256, 512, 1024]
fusion: [activation, scale, add, chain, pad, unshared-concat, slice, rsqrt]
decompositions: [normalization, softmax, mean, recurrent, wide-arithmetic, transpose]
cascade_ends_off_chip: true
weight_reserve_kib: 192.0
provenance:
  cascade_ends_off_chip: 'published: Vela 5.2.0, Regor''s scheduler, with Dedicated_Sram'
  weight_reserve_kib: 'assumed: Vela 5.2.0 sets room aside for weights before it places feature maps'
