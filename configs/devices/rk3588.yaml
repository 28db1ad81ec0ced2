name: rk3588
description: Like one of the three NPU cores of Rockchip's RK3588
toolchain: RKNN-Toolkit2 2.3.2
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
dram_mib: 8192.0
layer_overhead_cycles: 3000.0
inference_overhead_us: 100.0
layouts: [NC1HWC2]
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, PRelu, Sigmoid, Tanh, HardSigmoid, HardSwish, Add, Sub, Sum, Mul, BatchNormalization, resize, Concat,
  Split, Slice, Pad, Transpose, Softmax, LayerNormalization, RMSNormalization, MeanVarianceNormalization, Gelu,
  Swish, Mish, Elu, Softplus, LSTM, GRU, Gather, Div, Pow, Min, Max, Where, Expand, Tile, Hardmax]
limits:
  Conv:
    max_kernel: [31, 31]
    max_stride: [7, 7]
    max_dilation: 31
    max_padding: 15
  depthwise:
    max_kernel: [8, 8]
    max_stride: [7, 7]
  ConvTranspose:
    max_kernel: [31, 31]
    strides: [1, 2, 4, 8]
  pooling:
    max_kernel: [7, 7]
    max_stride: [8, 8]
    ceil_mode: false
  resize:
    resizes:
    - modes: [nearest, linear]
      scales: [2, 3, 4, 5, 6, 7, 8]
  Slice: {max_step: 1}
  Softmax:
    axes: [channels, width]
  activation_product: {max_depth: 8192}
  normalization: {precision: fp16}
  GRU: {precision: fp16}
  Div: {precision: fp16}
  Gather: {max_index_rank: 1}
  Pow:
    exponents: [0, 1, 2, 3, 0.5, -0.5]
fusion: [activation, scale, add, pad, concat, silu, mish]
host: {clock_mhz: 2200.0, macs_per_cycle: 16.0, cycles_per_element: 2.0, bandwidth_gb_s: 10.0}
provenance:
  array: 'assumed: one arrangement of the published 1024 int8 MACs'
  clock_mhz: 'published: airockchip/rknn_model_zoo, scaling_frequency.sh'
  device: 'assumed: not published; typical of such a design'
  dram_mib: 'assumed: a board with 8 GB'
  fusion: 'assumed: Pad and Concat need no copy; the activations and Add are in the operator list, pages 60 to 63'
  host: 'assumed: one Cortex-A76 core'
  layouts: 'published: jas-hacks.blogspot.com/2024/02/rk3588-reverse-engineering-rknn.html'
  limits: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, section 3.2'
  operators: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, section 3.2'
  precision_rates: 'published: jas-hacks.blogspot.com/2024/02/rk3588-reverse-engineering-rknn.html'
  sram_kib: 'published: jas-hacks.blogspot.com/2024/02/rk3588-reverse-engineering-rknn.html'
