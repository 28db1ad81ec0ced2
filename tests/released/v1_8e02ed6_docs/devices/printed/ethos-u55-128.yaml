name: ethos-u55-128
description: Like an Arm Ethos-U55 with 128 MACs; feature maps in SRAM, weights in flash
toolchain: Vela 5.2.0
clock_mhz: 500.0
precision_rates: {int16: 0.5}
efficiency: 0.982
array:
  dataflow: channel-parallel
  pixels: [1, 2]
  input_channels: 8
  output_channels: 8
  reduction_steps:
  - {channels: 8, taps: 4, max_channels: 8}
  - {channels: 16, taps: 4}
  - {channels: 32}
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
  min_taps: 4
  cycles_per_tap: 4.0
elements_per_cycle: {elementwise: 0.6667, activation: 1.0, movement: 4.0, multiply: 1.3333, widening_multiply: 1.3333,
  wide: 0.8}
blocks:
  largest: [32, 64, 128]
  buffers_kib:
  - [12.0, 8.0]
  - [4.0, 16.0]
  elementwise: [32, 64, 4096]
  rereads_broadcasts: true
  transposes_by_dma: true
  sram: {burst_bytes: 32, read_latency_cycles: 32.0, write_latency_cycles: 32.0}
  off_chip: {burst_bytes: 128, read_latency_cycles: 64.0, write_latency_cycles: 64.0}
sram_kib: 2048.0
sram_bytes_per_cycle: 8.0
io_on_chip: true
dram_bandwidth_gb_s: 0.5
dram_mib: 0.0
flash_mib: 128.0
weight_coding_overhead_bits: 0.0191
weight_spread: mixture
weight_padding_bits: 1.4
channel_parameter_bytes: 10.0
layer_overhead_cycles: 1.52
layouts: [NHCWB16, NHWC]
mixes_layouts: true
unblocked_io: true
operators: [Conv, ConvTranspose, Gemm, MatMul, LSTM, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu,
  Clip, LeakyRelu, PRelu, Elu, Gelu, Sigmoid, HardSigmoid, HardSwish, Tanh, Abs, Neg, Exp, Log, Add, Sub, Sum, Mul,
  Min, Max, BatchNormalization, Softmax, ReduceMean, ReduceSum, ReduceMax, ReduceMin, ArgMax, resize, Concat, Split,
  Slice, Pad, Tile, Transpose]
limits:
  AveragePool:
    max_kernel: [256, 65536]
    max_padded_kernel: [8, 8]
    max_taps: 65536
    max_stride: [3, 3]
    any_stride_unpadded: true
    max_dilation: 1
    max_rank: 4
  pooling:
    max_kernel: [256, 65536]
    max_taps: 65536
    max_stride: [3, 3]
    any_stride_unpadded: true
    max_dilation: 1
    max_rank: 4
  ReduceMean: {max_batch: 1, channels_only_if_flat: true, max_axis_length: 4095}
  Softmax: {max_rows: 65535}
  LSTM: {max_directions: 1}
  Gelu: {max_bits: 8}
  Elu: {max_bits: 8}
  GlobalAveragePool:
    max_kernel: [4095, 4095]
    max_rank: 4
    max_batch: 1
  convolution: {max_rank: 4}
  resize:
    max_rank: 4
    resizes:
    - modes: [nearest]
      scales: [2.0, 4.0, 8.0]
      equal_scales: true
    - modes: [linear]
      scales: [2.0]
      equal_scales: true
    - modes: [linear]
      coordinates: [asymmetric, align_corners]
      scales: [2.0, 4.0, 8.0]
      equal_scales: true
  Conv:
    max_stride: [3, 3]
    any_stride_unpadded: true
    max_rank: 4
  depthwise:
    max_stride: [3, 3]
    max_rank: 4
  ConvTranspose:
    strides: [1, 2]
    max_rank: 4
  activation_product: {max_bits: 8, max_output_channels: 65536, max_depth: 65536}
  ArgMax:
    axes: [channels]
    max_axis_length: 127
max_rank: 8
fusion: [activation, scale, pad, unshared-concat, slice, rsqrt]
decompositions: [normalization, softmax, mean, arg-max, activation-product, recurrent, resize, wide-arithmetic,
  transpose]
in_place: true
reorders: true
cascades: true
host:
  clock_mhz: 500.0
  macs_per_cycle: 1.0
  cycles_per_element: 8.0
  bandwidth_gb_s: 2.0
  handover_us: 10.0
  layouts: [NHWC]
accuracy:
  evidence: vendor-estimate
  mean_error_percent: 2.7
  median_error_percent: 1.5
  worst_error_percent: 21.1
  networks: 20
  low_factor: 0.944
  high_factor: 1.06
  classes:
  - features: []
    low_factor: 0.947
    high_factor: 1.06
    networks: 18
    max_host_share: 0.0
  - features: [attention, transformer]
    low_factor: 0.698
    high_factor: 1.37
    networks: 2
    max_host_share: 0.0
  checked_on:
    precisions: [int8]
    features: [convolution, depthwise, gating, concat, resize, attention, transformer]
    max_host_share: 0.0
    macs: [13570304, 4089184256]
    weight_bytes: [56622, 22569149]
    batch: [1, 1]
  seal: hw-cd1297ebe63f
calibration:
  layer_overhead_cycles: {start: 20.0, low: 1.0, high: 5000.0}
  efficiency: {start: 1.0, low: 0.1, high: 1.0}
  weight_coding_overhead_bits: {start: 0.2, low: 0.01, high: 3.0}
provenance:
  array: 'published: Vela 5.2.0, the architecture and performance files of its compiler, Regor'
  blocks: 'published: Vela 5.2.0, Regor''s choice of blocks, and Arm/vela.ini'
  blocks.elementwise: 'assumed: the size of the blocks that Vela 5.2.0 was seen to choose'
  cascades: 'published: Vela 5.2.0, Regor''s scheduler'
  channel_parameter_bytes: 'published: Vela 5.2.0, npu_performance.py, bias and scale'
  clock_mhz: 'published: Vela 5.2.0, Arm/vela.ini, Ethos_U55_High_End_Embedded'
  decompositions: 'published: Vela 5.2.0, the operations that its debug database lists'
  depthwise: 'published: Vela 5.2.0, Regor''s performance files'
  device: 'assumed: the default'
  dram_bandwidth_gb_s: 'published: Vela 5.2.0, Arm/vela.ini, the port to the off-chip flash'
  dram_mib: 'published: Vela 5.2.0, Arm/vela.ini, Shared_Sram has no memory for feature maps off chip'
  efficiency: 'fitted: to the tiny networks in latencies.csv, on all six devices at once'
  elements_per_cycle: 'published: Vela 5.2.0, Regor''s cycles for each output element'
  flash_mib: 'published: the octal flash of Alif''s Ensemble E8 kit, docs.zephyrproject.org, boards/alif/ensemble_e8_dk'
  fusion: 'assumed: what a TensorFlow Lite converter merges, and what Vela 5.2.0 was seen to'
  host: 'assumed: a Cortex-M55 on the NPU''s clock'
  in_place: 'published: Vela 5.2.0, Regor''s live ranges'
  io_on_chip: 'published: Vela 5.2.0, Arm/vela.ini, the memory mode'
  layer_overhead_cycles: 'fitted: to the tiny networks in latencies.csv, on all six devices at once'
  layouts: 'published: Vela 5.2.0, npu_performance.py'
  limits: 'published: Vela 5.2.0, SUPPORTED_OPS.md'
  limits.AveragePool.max_dilation: 'assumed: TensorFlow Lite has no dilated pooling'
  limits.pooling.max_dilation: 'assumed: TensorFlow Lite has no dilated pooling'
  max_rank: 'assumed: Vela 5.2.0 lists 8 for Transpose, and was seen to fold the extra axes of other operators'
  mixes_layouts: 'published: Vela 5.2.0, npu_performance.py'
  operators: 'published: Vela 5.2.0, SUPPORTED_OPS.md, as the nearest ONNX operators'
  pooling: 'published: Vela 5.2.0, Regor''s performance files'
  precision: 'published: Vela 5.2.0, SUPPORTED_OPS.md'
  precision_rates: 'published: Vela 5.2.0, npu_performance.py, for 16-bit activations; Vela itself takes only 8-bit weights'
  reorders: 'published: Vela 5.2.0, which orders operations depth first'
  sram_bytes_per_cycle: 'published: Vela 5.2.0, Arm/vela.ini'
  sram_kib: 'assumed: the system''s designer chooses it'
  unblocked_io: 'published: Vela 5.2.0, whose networks take and give NHWC, with no conversion between'
  weight_coding_overhead_bits: 'fitted: to the tiny networks in latencies.csv, on all six devices at once'
  weight_padding_bits: 'assumed: the size of first layers that Vela 5.2.0 coded, less that of their own weights'
  weight_spread: 'assumed: nearer than laplace to what Vela 5.2.0 made of trained and of Gaussian weights'
