name: dpu-b4096-kv260
description: Like one AMD DPUCZDX8G B4096 core on the Kria KV260
toolchain: Vitis AI 1.4, instruction set ISA0
clock_mhz: 300.0
efficiency: 0.989
array:
  dataflow: channel-parallel
  pixels: [8, 1]
  input_channels: 16
  output_channels: 16
  reduction_steps:
  - {channels: 16}
  - {channels: 4, taps: 4, max_channels: 4}
depthwise:
  pixels: [4, 1]
  channels: 16
pooling:
  pixels: [4, 1]
  channels: 16
elements_per_cycle: {elementwise: 16.0}
sram_kib: 512.0
weight_buffer_kib: 512.0
dram_bandwidth_gb_s: 5.47
dram_mib: 4096.0
channel_parameter_bytes: 1.0
layer_overhead_cycles: 3380.0
inference_overhead_us: 100.0
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, Add, Sum, BatchNormalization, resize, Concat, Pad, SpaceToDepth]
limits:
  convolution:
    max_kernel: [16, 16]
    max_stride: [8, 8]
    constant_weights: true
  matmul: {constant_weights: true}
  pooling:
    max_kernel: [8, 8]
    max_stride: [8, 8]
  Clip:
    ranges:
    - [0, 6]
    - [0, null]
fusion: [activation, scale, pool, pad, concat, depthwise-pointwise]
host: {clock_mhz: 1333.0, macs_per_cycle: 2.0, cycles_per_element: 9.58}
accuracy: {evidence: measured, mean_error_percent: 4.6, worst_error_percent: 8.9, networks: 12}
calibration:
  dram_bandwidth_gb_s: {start: 5.3, low: 1.0, high: 9.6}
  layer_overhead_cycles: {start: 3000.0, low: 10.0, high: 50000.0}
  efficiency: {start: 1.0, low: 0.1, high: 1.0}
  host.cycles_per_element: {start: 8.0, low: 1.0, high: 100.0}
provenance:
  activation_overlap: 'assumed: loading and saving have engines of their own'
  array: 'published: AMD PG338, Architecture of the DPUCZDX8G'
  array.reduction_steps: 'assumed: a thin first layer packs kernel taps into the idle channels'
  channel_parameter_bytes: 'assumed: an int8 bias'
  clock_mhz: 'published: Xilinx/Vitis-AI v1.4, models/AI-Model-Zoo/README.md'
  depthwise: 'published: Xilinx/Vitis-AI v2.5, target_factory, DPUCZDX8G_ISA0_B4096_MAX_BG2'
  device: 'assumed: the default'
  dram_bandwidth_gb_s: 'fitted: to 12 network(s) in latencies.csv'
  dram_mib: 'published: AMD DS987, Kria K26 SOM data sheet'
  efficiency: 'fitted: to 12 network(s) in latencies.csv'
  elements_per_cycle: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2, for addition'
  fusion: 'assumed: ReLU and its kin fuse, as DPUCZDX8G_ISA0_B4096_MAX_BG2 says; the rest is the compiler''s'
  host: 'assumed: one Cortex-A53 core running plain loops'
  host.cycles_per_element: 'fitted: to 12 network(s) in latencies.csv'
  inference_overhead_us: 'assumed: a driver call and an interrupt'
  layer_overhead_cycles: 'fitted: to 12 network(s) in latencies.csv'
  layouts: 'assumed: feature maps lie channels-last in DRAM'
  limits: 'published: Xilinx/Vitis-AI, target_factory, DPUCZDX8G_ISA0_B2304_MAX_BG2, and AMD PG338 3.4, Features'
  limits.Clip: 'published: AMD UG1414 2.5, Currently Supported Operators, which lists ReLU and ReLU6 alone'
  limits.matmul: 'assumed: a product runs as a convolution, which has constant weights'
  operators: 'assumed: DPUCZDX8G_ISA0_B4096_MAX_BG2''s engines, as ONNX operators'
  pooling: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2'
  precision: 'published: Vitis AI 1.4 documentation'
  sram_kib: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2, 16 banks of 2048 words of 16 bytes'
  weight_buffer_kib: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2'
  weight_overlap: 'assumed: loading and saving have engines of their own'
