name: dpu-b4096-kv260
description: Like one AMD DPUCZDX8G B4096 core on the Kria KV260
clock_mhz: 300
precision: int8
array:
  dataflow: channel-parallel
  pixels: [8, 1]
  input_channels: 16
  output_channels: 16
  reduction_steps: [{channels: 16}, {channels: 4, taps: 4, max_channels: 4}]
depthwise: {pixels: [4, 1], channels: 16}
pooling: {pixels: [4, 1], channels: 16}
elements_per_cycle: {elementwise: 16}
sram_kib: 512
weight_buffer_kib: 512
dram_bandwidth_gb_s: 5.3
dram_mib: 4096
weight_overlap: 0.5
activation_overlap: 0.5
channel_parameter_bytes: 1
layer_overhead_cycles: 1000
inference_overhead_us: 100
layouts: [NHWC]
operators: [
  Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool,
  Relu, Clip, LeakyRelu, Add, Sum, BatchNormalization, resize, Concat, Pad,
]
limits:
  convolution: {max_kernel: [16, 16], max_stride: [8, 8], constant_weights: true}
  matmul: {constant_weights: true}
  pooling: {max_kernel: [8, 8], max_stride: [8, 8]}
fusion: [activation, scale, pad, concat]
host:
  clock_mhz: 1333
  macs_per_cycle: 2
  cycles_per_element: 8
  bandwidth_gb_s: 3
  handover_us: 50
provenance:
  clock_mhz: "published: Xilinx/Vitis-AI v1.4, models/AI-Model-Zoo/README.md"
  precision: "published: Vitis AI 1.4 documentation"
  array: "published: AMD PG338, Architecture of the DPUCZDX8G"
  array.reduction_steps: "assumed: a thin first layer packs kernel taps into the idle channels"
  depthwise: "published: Xilinx/Vitis-AI v2.5, target_factory, DPUCZDX8G_ISA0_B4096_MAX_BG2"
  pooling: "published: the same target file"
  elements_per_cycle: "published: the same target file, for addition"
  sram_kib: "published: the same target file, 16 banks of 2048 words of 16 bytes"
  weight_buffer_kib: "published: the same target file"
  dram_bandwidth_gb_s: "published: AMD PG338 v3.4, a B4096 core's peak traffic on ResNet-50"
  dram_mib: "published: AMD DS987, Kria K26 SOM data sheet"
  weight_overlap: "assumed: partly hidden"
  activation_overlap: "assumed: partly hidden"
  channel_parameter_bytes: "assumed: an int8 bias"
  layer_overhead_cycles: "assumed: a few microseconds"
  inference_overhead_us: "assumed: a driver call and an interrupt"
  layouts: "assumed: feature maps lie channels-last in DRAM"
  operators: "assumed: the target file's engines, as ONNX operators"
  limits: "published: the same target file"
  fusion: "assumed: ReLU and its kin fuse, as the target file says; the rest is the compiler's"
  host: "assumed: one Cortex-A53 core running plain loops"
