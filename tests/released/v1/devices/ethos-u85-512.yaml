name: ethos-u85-512
description: Like an Arm Ethos-U85 with 512 MACs; DRAM, with SRAM as its cache
clock_mhz: 1000.0
precision_rates: {int16: 0.5}
efficiency: 0.884
array:
  dataflow: channel-parallel
  pixels: [2, 2]
  input_channels: 8
  output_channels: 16
  reduction_steps:
  - {channels: 16, taps: 4}
  - {channels: 8, taps: 4, max_channels: 8}
  - {channels: 64, max_taps: 1}
  - {channels: 8, max_channels: 64, max_taps: 1}
  other_pixels:
  - [1, 4]
  accumulators: 4096
  weights_per_cycle: 16.0
  outputs_per_cycle: 8.0
  transposed_convolution: zero-insertion
depthwise:
  pixels: [2, 2]
  channels: 16
  taps: 4
pooling:
  pixels: [2, 2]
  channels: 16
  cycles_per_tap: 4.0
elements_per_cycle: {elementwise: 8.0, activation: 8.0, softmax: 0.5, reduction: 4.0, resize: 8.0, movement: 8.0}
sram_kib: 2048.0
sram_bytes_per_cycle: 32.0
dram_bandwidth_gb_s: 12.0
dram_burst_cycles: 8.79
weight_bandwidth_gb_s: 7.24
weight_coding_overhead_bits: 0.769
channel_parameter_bytes: 10.0
channel_parameter_cycles: 24.5
layer_overhead_cycles: 63.3
softmax_overhead_cycles: 419.0
layouts: [NHCWB16, NHWC]
mixes_layouts: true
operators: [Conv, ConvTranspose, Gemm, MatMul, LSTM, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu,
  Clip, LeakyRelu, PRelu, Elu, Gelu, Sigmoid, HardSigmoid, HardSwish, Tanh, Abs, Neg, Exp, Log, Add, Sub, Sum, Mul,
  Min, Max, BatchNormalization, Softmax, ReduceMean, ReduceSum, ReduceMax, ReduceMin, ArgMax, resize, Concat, Split,
  Slice, Pad, Tile, Transpose, Div, Cast, Where, Equal, Greater, GreaterOrEqual, Less, LessOrEqual, And, Or, Not,
  Gather, ScatterND]
limits:
  Conv:
    max_kernel: [64, 4096]
    max_stride: [3, 3]
    constant_weights: true
  ConvTranspose:
    max_kernel: [64, 4096]
    max_stride: [2, 2]
    constant_weights: true
  pooling:
    max_kernel: [256, 65536]
    max_stride: [3, 3]
fusion: [activation, scale, add, pad, concat]
host:
  clock_mhz: 1000.0
  macs_per_cycle: 1.0
  cycles_per_element: 8.0
  bandwidth_gb_s: 2.0
  handover_us: 10.0
  layouts: [NHWC]
accuracy: {evidence: vendor-estimate, mean_error_percent: 6.6, worst_error_percent: 8.5, networks: 4}
calibration:
  layer_overhead_cycles: {start: 200.0, low: 10.0, high: 5000.0}
  efficiency: {start: 1.0, low: 0.1, high: 1.0}
  weight_coding_overhead_bits: {start: 0.75, low: 0.1, high: 3.0}
  softmax_overhead_cycles: {start: 300.0, low: 10.0, high: 10000.0}
  dram_burst_cycles: {start: 10.0, low: 1.0, high: 200.0}
  channel_parameter_cycles: {start: 24.4, low: 1.0, high: 200.0}
  weight_bandwidth_gb_s: {start: 6.55, low: 1.0, high: 12.0}
provenance:
  array: 'published: Vela 5.2.0, ethos_u85.cpp and ethos_u85_performance.cpp'
  array.accumulators: 'published: Vela 5.2.0, ethos_u85.cpp, half of the accumulator RAM at 4 bytes each'
  channel_parameter_bytes: 'published: Vela 5.2.0, npu_performance.py, bias and scale'
  channel_parameter_cycles: 'fitted: to 4 network(s) in latencies.csv'
  clock_mhz: 'published: Vela 5.2.0, Arm/vela.ini, Ethos_U85_SYS_DRAM_Mid'
  depthwise: 'published: Vela 5.2.0, ethos_u85.cpp and ethos_u85_performance.cpp'
  device: 'assumed: the default'
  dram_bandwidth_gb_s: 'published: Vela 5.2.0, Arm/vela.ini'
  dram_burst_cycles: 'fitted: to 4 network(s) in latencies.csv'
  efficiency: 'fitted: to 4 network(s) in latencies.csv'
  elements_per_cycle: 'assumed: a few passes through the output unit'
  elements_per_cycle.activation: 'published: Vela 5.2.0, ethos_u85.cpp and ethos_u85_performance.cpp'
  elements_per_cycle.elementwise: 'published: Vela 5.2.0, ethos_u85.cpp and ethos_u85_performance.cpp'
  fusion: 'assumed: as the Ethos-U55; Vela also chains an Add to the layer before it'
  host: 'assumed: a Cortex-M55 on the NPU''s clock'
  io_on_chip: 'published: Vela 5.2.0, Arm/vela.ini, Dedicated_Sram'
  layer_overhead_cycles: 'fitted: to 4 network(s) in latencies.csv'
  layouts: 'published: Vela 5.2.0, npu_performance.py'
  limits: 'published: Vela 5.2.0, SUPPORTED_OPS.md, without its special cases'
  mixes_layouts: 'published: Vela 5.2.0, npu_performance.py'
  operators: 'published: Vela 5.2.0, SUPPORTED_OPS.md, as the nearest ONNX operators'
  pooling: 'published: Vela 5.2.0, ethos_u85.cpp and ethos_u85_performance.cpp'
  precision: 'published: Vela 5.2.0, SUPPORTED_OPS.md'
  precision_rates: 'published: Vela 5.2.0, npu_performance.py'
  softmax_overhead_cycles: 'fitted: to 4 network(s) in latencies.csv'
  sram_bytes_per_cycle: 'published: Vela 5.2.0, Arm/vela.ini'
  sram_kib: 'assumed: the system''s designer chooses it; Vela''s estimates had no limit'
  weight_bandwidth_gb_s: 'fitted: to 4 network(s) in latencies.csv'
  weight_coding_overhead_bits: 'fitted: to 4 network(s) in latencies.csv'
