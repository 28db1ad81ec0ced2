name: dpu-b4096-kv260-isa1
description: Like the B4096 core on the Kria KV260, with the instruction set of Vitis AI 2.5 and later
toolchain: Vitis AI 2.5, instruction set ISA1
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
elements_per_cycle: {elementwise: 64.0}
sram_kib: 512.0
weight_buffer_kib: 512.0
dram_bandwidth_gb_s: 5.47
dram_mib: 4096.0
channel_parameter_bytes: 1.0
layer_overhead_cycles: 3380.0
inference_overhead_us: 100.0
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, Add, Sum, BatchNormalization, resize, Concat, Pad, SpaceToDepth, Mul, HardSigmoid, HardSwish]
limits:
  convolution:
    max_kernel: [16, 16]
    max_stride: [8, 8]
    constant_weights: true
    max_output_channels: 4096
    max_dilated_channels: 4096
    max_depth: 32768
  matmul: {constant_weights: true, max_output_channels: 4096, max_depth: 32768}
  pooling:
    max_kernel: [256, 256]
    max_stride: [256, 256]
  Clip:
    ranges:
    - [0, 6]
    - [0, null]
  depthwise:
    max_kernel: [256, 256]
    max_stride: [256, 256]
    constant_weights: true
fusion: [activation, scale, pool, pad, concat, depthwise-pointwise]
host: {clock_mhz: 1333.0, macs_per_cycle: 2.0, cycles_per_element: 9.58}
calibration:
  dram_bandwidth_gb_s: {start: 5.3, low: 1.0, high: 9.6}
  layer_overhead_cycles: {start: 3000.0, low: 10.0, high: 50000.0}
provenance:
  activation_overlap: 'assumed: loading and saving have engines of their own'
  array: 'published: AMD PG338, Architecture of the DPUCZDX8G'
  array.reduction_steps: 'assumed: a thin first layer packs kernel taps into the idle channels'
  channel_parameter_bytes: 'assumed: an int8 bias'
  clock_mhz: 'published: Xilinx/Vitis-AI v2.5, model_zoo/README.md'
  depthwise: 'published: Xilinx/Vitis-AI v2.5, target_factory, DPUCZDX8G_ISA0_B4096_MAX_BG2'
  device: 'assumed: the default'
  dram_bandwidth_gb_s: 'fitted: to 12 network(s) in latencies.csv'
  dram_mib: 'published: AMD DS987, Kria K26 SOM data sheet'
  efficiency: 'assumed: as fitted for dpu-b4096-kv260, the same board'
  elements_per_cycle: 'published: DPUCZDX8G_ISA1_B4096, for addition'
  fusion: 'assumed: ReLU and its kin fuse, as DPUCZDX8G_ISA0_B4096_MAX_BG2 says; the rest is the compiler''s'
  host: 'assumed: one Cortex-A53 core running plain loops'
  host.cycles_per_element: 'assumed: as fitted for dpu-b4096-kv260, the same board'
  inference_overhead_us: 'assumed: a driver call and an interrupt'
  layer_overhead_cycles: 'fitted: to 12 network(s) in latencies.csv'
  layouts: 'assumed: feature maps lie channels-last in DRAM'
  limits: 'published: Xilinx/Vitis-AI, target_factory, DPUCZDX8G_ISA1_B4096, and AMD UG1414 2.5'
  limits.Clip: 'published: AMD UG1414 2.5, Currently Supported Operators, which lists ReLU and ReLU6 alone'
  operators: 'assumed: DPUCZDX8G_ISA1_B4096''s engines, as ONNX operators'
  pooling: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2'
  precision: 'published: Vitis AI 1.4 documentation'
  sram_kib: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2, 16 banks of 2048 words of 16 bytes'
  weight_buffer_kib: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2'
  weight_overlap: 'assumed: loading and saving have engines of their own'
