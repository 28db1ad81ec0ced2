name: ethos-u55-128
description: Like an Arm Ethos-U55 with 128 MACs; feature maps in SRAM, weights in flash
clock_mhz: 500
precision: int8
precision_rates: {int16: 0.5}
array:
  dataflow: channel-parallel
  pixels: [1, 2]
  input_channels: 8
  output_channels: 8
  reduction_steps: [{channels: 32}, {channels: 16, taps: 4}, {channels: 8, taps: 4, max_channels: 8}]
  accumulators: 2048
  weights_per_cycle: 8
  outputs_per_cycle: 2
  transposed_convolution: zero-insertion
depthwise: {pixels: [1, 2], channels: 8, taps: 4}
pooling: {pixels: [1, 2], channels: 8}
elements_per_cycle: {elementwise: 0.6667, activation: 1, softmax: 0.1, reduction: 1, resize: 2, movement: 4}
sram_kib: 2048
sram_bytes_per_cycle: 8
io_on_chip: true
dram_bandwidth_gb_s: 0.5
dram_mib: 0
weight_coding_overhead_bits: 0.75
channel_parameter_bytes: 10
layer_overhead_cycles: 200
softmax_overhead_cycles: 700
layouts: [NHCWB16, NHWC]
mixes_layouts: true
operators: [
  Conv, ConvTranspose, Gemm, MatMul, LSTM, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool,
  Relu, Clip, LeakyRelu, PRelu, Elu, Gelu, Sigmoid, HardSigmoid, HardSwish, Tanh, Abs, Neg, Exp, Log,
  Add, Sub, Sum, Mul, Min, Max, BatchNormalization, Softmax, ReduceMean, ReduceSum, ReduceMax, ReduceMin, ArgMax,
  resize, Concat, Split, Slice, Pad, Tile, Transpose,
]
limits:
  Conv: {max_kernel: [64, 4096], max_stride: [3, 3], constant_weights: true}
  ConvTranspose: {max_kernel: [64, 4096], max_stride: [2, 2], constant_weights: true}
  pooling: {max_kernel: [256, 65536], max_stride: [3, 3]}
fusion: [activation, scale, pad, concat]
host:
  clock_mhz: 500
  macs_per_cycle: 1
  cycles_per_element: 8
  bandwidth_gb_s: 2
  operator_overhead_us: 2
  handover_us: 10
  layouts: [NHWC]
provenance:
  clock_mhz: "published: Vela 5.2.0, Arm/vela.ini, Ethos_U55_High_End_Embedded"
  precision: "published: Vela 5.2.0, SUPPORTED_OPS.md"
  precision_rates: "published: Vela 5.2.0, npu_performance.py"
  array: "published: Vela 5.2.0, architecture_features.py and npu_performance.py"
  array.accumulators: "assumed: about a third of the block RAM, at 4 bytes each"
  depthwise: "published: Vela 5.2.0, npu_performance.py"
  pooling: "published: Vela 5.2.0, npu_performance.py"
  elements_per_cycle: "assumed: a few passes through the output unit"
  elements_per_cycle.elementwise: "published: Vela 5.2.0, architecture_features.py, for Add"
  elements_per_cycle.activation: "published: Vela 5.2.0, architecture_features.py, for a table look-up"
  sram_kib: "assumed: the system's designer chooses it; Vela's estimates had no limit"
  sram_bytes_per_cycle: "published: Vela 5.2.0, Arm/vela.ini"
  io_on_chip: "published: Vela 5.2.0, Arm/vela.ini, Shared_Sram"
  dram_bandwidth_gb_s: "published: Vela 5.2.0, Arm/vela.ini, the port to the off-chip flash"
  dram_mib: "published: Vela 5.2.0, Arm/vela.ini, Shared_Sram has no memory for feature maps off chip"
  weight_coding_overhead_bits: "assumed: an entropy coder near its bound"
  channel_parameter_bytes: "published: Vela 5.2.0, npu_performance.py, bias and scale"
  layer_overhead_cycles: "assumed: a few memory latencies"
  softmax_overhead_cycles: "assumed: a few dozen small operations"
  layouts: "published: Vela 5.2.0, npu_performance.py"
  mixes_layouts: "published: Vela 5.2.0, npu_performance.py"
  operators: "published: Vela 5.2.0, SUPPORTED_OPS.md, as the nearest ONNX operators"
  limits: "published: Vela 5.2.0, SUPPORTED_OPS.md, without its special cases"
  fusion: "assumed: what a TensorFlow Lite converter and Vela merge"
  host: "assumed: a Cortex-M55 on the NPU's clock"
