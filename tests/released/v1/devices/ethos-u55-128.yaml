name: ethos-u55-128
description: Like an Arm Ethos-U55 with 128 MACs; feature maps in SRAM, weights in flash
clock_mhz: 500.0
precision_rates: {int16: 0.5}
array:
  dataflow: channel-parallel
  pixels: [1, 2]
  input_channels: 8
  output_channels: 8
  reduction_steps:
  - {channels: 32}
  - {channels: 16, taps: 4}
  - {channels: 8, taps: 4, max_channels: 8}
  accumulators: 2048
  weights_per_cycle: 8.0
  outputs_per_cycle: 2.0
  transposed_convolution: zero-insertion
depthwise:
  pixels: [1, 2]
  channels: 8
  taps: 4
pooling:
  pixels: [1, 2]
  channels: 8
  cycles_per_tap: 4.0
elements_per_cycle: {elementwise: 0.6667, activation: 1.0, softmax: 0.1, reduction: 1.0, resize: 2.0, movement: 4.0}
sram_kib: 2048.0
sram_bytes_per_cycle: 8.0
sram_burst_cycles: 1.5
io_on_chip: true
dram_bandwidth_gb_s: 0.5
dram_mib: 0.0
weight_coding_overhead_bits: 0.137
channel_parameter_bytes: 10.0
layer_overhead_cycles: 426.0
softmax_overhead_cycles: 482.0
layouts: [NHCWB16, NHWC]
mixes_layouts: true
operators: [Conv, ConvTranspose, Gemm, MatMul, LSTM, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu,
  Clip, LeakyRelu, PRelu, Elu, Gelu, Sigmoid, HardSigmoid, HardSwish, Tanh, Abs, Neg, Exp, Log, Add, Sub, Sum, Mul,
  Min, Max, BatchNormalization, Softmax, ReduceMean, ReduceSum, ReduceMax, ReduceMin, ArgMax, resize, Concat, Split,
  Slice, Pad, Tile, Transpose]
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
fusion: [activation, scale, pad, concat]
host:
  clock_mhz: 500.0
  macs_per_cycle: 1.0
  cycles_per_element: 8.0
  bandwidth_gb_s: 2.0
  handover_us: 10.0
  layouts: [NHWC]
accuracy: {evidence: vendor-estimate, mean_error_percent: 6.4, worst_error_percent: 8.2, networks: 4}
calibration:
  layer_overhead_cycles: {start: 200.0, low: 10.0, high: 5000.0}
  efficiency: {start: 1.0, low: 0.1, high: 1.0}
  weight_coding_overhead_bits: {start: 0.75, low: 0.1, high: 3.0}
  softmax_overhead_cycles: {start: 700.0, low: 10.0, high: 10000.0}
provenance:
  array: 'published: Vela 5.2.0, architecture_features.py and npu_performance.py'
  array.accumulators: 'assumed: about a third of the block RAM, at 4 bytes each'
  channel_parameter_bytes: 'published: Vela 5.2.0, npu_performance.py, bias and scale'
  clock_mhz: 'published: Vela 5.2.0, Arm/vela.ini, Ethos_U55_High_End_Embedded'
  depthwise: 'published: Vela 5.2.0, npu_performance.py'
  device: 'assumed: the default'
  dram_bandwidth_gb_s: 'published: Vela 5.2.0, Arm/vela.ini, the port to the off-chip flash'
  dram_mib: 'published: Vela 5.2.0, Arm/vela.ini, Shared_Sram has no memory for feature maps off chip'
  efficiency: 'fitted: to 4 network(s) in latencies.csv'
  elements_per_cycle: 'assumed: a few passes through the output unit'
  elements_per_cycle.activation: 'published: Vela 5.2.0, architecture_features.py, for a table look-up'
  elements_per_cycle.elementwise: 'published: Vela 5.2.0, architecture_features.py, for Add'
  fusion: 'assumed: what a TensorFlow Lite converter and Vela merge'
  host: 'assumed: a Cortex-M55 on the NPU''s clock'
  io_on_chip: 'published: Vela 5.2.0, Arm/vela.ini, Shared_Sram'
  layer_overhead_cycles: 'fitted: to 4 network(s) in latencies.csv'
  layouts: 'published: Vela 5.2.0, npu_performance.py'
  limits: 'published: Vela 5.2.0, SUPPORTED_OPS.md, without its special cases'
  mixes_layouts: 'published: Vela 5.2.0, npu_performance.py'
  operators: 'published: Vela 5.2.0, SUPPORTED_OPS.md, as the nearest ONNX operators'
  pooling: 'published: Vela 5.2.0, ethos_u85_performance.cpp; its Ethos-U55 and U65 estimates agree'
  precision: 'published: Vela 5.2.0, SUPPORTED_OPS.md'
  precision_rates: 'published: Vela 5.2.0, npu_performance.py'
  softmax_overhead_cycles: 'fitted: to 4 network(s) in latencies.csv'
  sram_burst_cycles: 'assumed: what Vela 5.2.0 charges a three-channel pixel, 12 bytes at 8 a cycle'
  sram_bytes_per_cycle: 'published: Vela 5.2.0, Arm/vela.ini'
  sram_kib: 'assumed: the system''s designer chooses it; Vela''s estimates had no limit'
  weight_coding_overhead_bits: 'fitted: to 4 network(s) in latencies.csv'
