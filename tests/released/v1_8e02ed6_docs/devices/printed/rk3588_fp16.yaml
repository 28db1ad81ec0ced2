name: rk3588
description: Like one of the three NPU cores of Rockchip's RK3588
toolchain: RKNN-Toolkit2 2.3.2
clock_mhz: 1000.0
precision: fp16
precision_rates: {int8: 1.0, fp16: 0.5}
on_one_core: [convolution-table, softmax]
array:
  dataflow: channel-parallel
  input_channels: 32
  output_channels: 32
  reduction_steps:
  - {channels: 32}
  - {channels: 4, taps: 8, max_channels: 4}
  matmul_efficiency: 0.199
  activation_product_efficiency: 0.0242
depthwise: {channels: 32}
pooling: {channels: 16}
elements_per_cycle: {elementwise: 16.0, softmax: 1.0, table: 3.52}
sram_kib: 384.0
activations_stay_on_chip: false
dram_bandwidth_gb_s: 14.9
dram_mib: 8192.0
weight_overlap: 0.0
activation_overlap: 0.51
layer_overhead_cycles: 1000.0
inference_overhead_us: 100.0
layouts: [NC1HWC2]
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, PRelu, Sigmoid, Tanh, HardSigmoid, HardSwish, Add, Sub, Sum, Mul, BatchNormalization, resize, Concat,
  Split, Slice, Pad, Transpose, Softmax, LayerNormalization, RMSNormalization, MeanVarianceNormalization, Gelu,
  Swish, Mish, Elu, Softplus, LSTM, GRU, Gather, Div, Pow, Min, Max, Where, Expand, Tile, Hardmax, ReduceSum]
limits:
  Conv:
    max_kernel: [31, 31]
    max_stride: [7, 7]
    max_padding: 15
    max_dilation: 31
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
      scales: [2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]
  Slice: {max_step: 1}
  Softmax:
    axes: [channels, width]
  activation_product: {max_depth: 8192}
  normalization: {precision: fp16}
  GRU: {precision: fp16}
  Div: {precision: fp16}
  Gather: {max_index_rank: 1}
  Pow:
    exponents: [0.0, 1.0, 2.0, 3.0, 0.5, -0.5]
fusion: [activation, scale, pad, concat, silu, mish]
host: {clock_mhz: 2200.0, macs_per_cycle: 0.588, cycles_per_element: 2.0, bandwidth_gb_s: 10.0}
accuracy:
  evidence: measured
  mean_error_percent: 9.5
  median_error_percent: 5.3
  worst_error_percent: 53.4
  networks: 15
  families: 7
  low_factor: 0.901
  high_factor: 1.15
  classes:
  - features: []
    low_factor: 0.896
    high_factor: 1.1
    networks: 11
    max_host_share: 0.0
  - features: [attention, transformer]
    low_factor: 0.41
    high_factor: 4.09
    networks: 1
    max_host_share: 0.59
  checked_on:
    precisions: [int8, fp16]
    features: [convolution, depthwise, gating, concat, resize, attention, transformer]
    max_host_share: 0.59
    macs: [300775552, 39467827200]
    weight_bytes: [2326177, 175869444]
    batch: [1, 1]
  seal: hw-7653c4177541
calibration:
  dram_bandwidth_gb_s: {start: 12.0, low: 2.0, high: 33.8}
  efficiency: {start: 0.8, low: 0.1, high: 1.0}
  elements_per_cycle.table: {start: 4.0, low: 0.5, high: 64.0}
  host.macs_per_cycle: {start: 8.0, low: 0.05, high: 16.0}
  array.matmul_efficiency: {start: 0.5, low: 0.02, high: 1.0}
  array.activation_product_efficiency: {start: 0.1, low: 0.002, high: 1.0}
  activation_overlap: {start: 0.5, low: 0.01, high: 1.0}
provenance:
  activation_overlap: 'fitted: to 23 networks in latencies.csv, on 6 devices at once'
  array: 'published: RK3588 TRM, part 1, chapter 36; how a thin first layer packs its taps is assumed'
  array.activation_product_efficiency: 'fitted: empirical; to 23 networks in latencies.csv, on 6 devices at once'
  array.matmul_efficiency: 'fitted: empirical; to 23 networks in latencies.csv, on 6 devices at once'
  clock_mhz: 'published: airockchip/rknn_model_zoo, scaling_frequency.sh'
  device: 'assumed: not published; typical of such a design'
  dram_bandwidth_gb_s: 'fitted: to 15 networks in latencies.csv'
  dram_mib: 'assumed: a board with 8 GB'
  efficiency: 'fitted: to 23 networks in latencies.csv, on 2 devices at once'
  elements_per_cycle.table: 'fitted: to 23 networks in latencies.csv, on 2 devices at once'
  fusion: 'assumed: Pad and Concat need no copy; the activations are in the operator list, pages 60 to 63. It lists Add too, but all four chips are measured to pay a pass for a residual'
  host: 'assumed: one Cortex-A76 core'
  host.macs_per_cycle: 'fitted: empirical; to 23 networks in latencies.csv, on 2 devices at once'
  layouts: 'published: jas-hacks.blogspot.com/2024/02/rk3588-reverse-engineering-rknn.html, for the RK3588'
  limits: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, section 3.2, for the RK3588'
  on_one_core: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2'
  operators: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, section 3.2, for the RK3588; ReduceSum is assumed to run as a convolution'
  precision_rates: 'published: RK3588 TRM, part 1, chapter 36'
  sram_kib: 'published: RK3588 TRM, part 1, chapter 36; assumed for the other chips'
  weight_overlap: 'assumed: the measurements fit best when a layer''s weights load before it computes'
