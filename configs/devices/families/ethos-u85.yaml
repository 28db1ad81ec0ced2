family: ethos-u
clock_mhz: 1000.0
array:
  pixels: [2, 2]
  reduction_steps:
  - {channels: 16, taps: 4}
  - {channels: 8, taps: 4, max_channels: 8}
  - {channels: 64, min_channels: 33, max_taps: 1}
  - {channels: 8, min_channels: 33, max_channels: 64, max_taps: 1}
depthwise: {channels: 16}
pooling: {channels: 16}
elements_per_cycle: {divide: 0.0303}
blocks:
  largest: [128, 128, 1024]
  pads_inputs: true
  transposed_run_bytes: 4
  double_buffers_windows: false
  sram: {burst_bytes: 64, read_latency_cycles: 32, write_latency_cycles: 32}
  off_chip: {burst_bytes: 128, read_latency_cycles: 500, write_latency_cycles: 250}
dram_mib: 2048.0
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
host: {clock_mhz: 1000.0}
provenance:
  blocks.streams: 'published: Vela 5.2.0, ethos_u85_performance.cpp, 80% of each channel''s read buffer'
  blocks.transposed_run_bytes: 'assumed: the median of what Vela 5.2.0 charged the transpositions of attention'
  cascade_ends_off_chip: 'published: Vela 5.2.0, Regor''s scheduler, with Dedicated_Sram'
  dram_mib: 'assumed: a board with 2 GB; Vela''s system gives no size'
  weight_reserve_kib: 'assumed: Vela 5.2.0 sets room aside for weights before it places feature maps'
