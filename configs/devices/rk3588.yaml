name: rk3588
description: Like one of the three NPU cores of Rockchip's RK3588
clock_mhz: 1000.0
precision_rates: {fp16: 0.5}
array:
  dataflow: channel-parallel
  input_channels: 32
  output_channels: 32
  reduction_steps:
  - {channels: 32}
  - {channels: 4, taps: 8, max_channels: 4}
depthwise: {channels: 32}
pooling: {channels: 16}
elements_per_cycle: {elementwise: 16.0, softmax: 1.0}
sram_kib: 384.0
activations_stay_on_chip: false
dram_bandwidth_gb_s: 12.0
layer_overhead_cycles: 3000.0
inference_overhead_us: 100.0
layouts: [NC1HWC2]
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, PRelu, Sigmoid, Tanh, HardSigmoid, HardSwish, Add, Sub, Sum, Mul, BatchNormalization, ReduceMean, resize,
  Concat, Split, Slice, Pad, Transpose, Softmax]
fusion: [activation, scale, add, pad, concat]
host: {clock_mhz: 2200.0, macs_per_cycle: 16.0, cycles_per_element: 2.0, bandwidth_gb_s: 10.0}
provenance:
  array: 'assumed: one arrangement of the published 1024 int8 MACs'
  clock_mhz: 'published: airockchip/rknn_model_zoo, scaling_frequency.sh'
  device: 'assumed: not published; typical of such a design'
  host: 'assumed: one Cortex-A76 core'
  layouts: 'published: jas-hacks.blogspot.com/2024/02/rk3588-reverse-engineering-rknn.html'
  precision_rates: 'published: jas-hacks.blogspot.com/2024/02/rk3588-reverse-engineering-rknn.html'
  sram_kib: 'published: jas-hacks.blogspot.com/2024/02/rk3588-reverse-engineering-rknn.html'
