toolchain: RKNN-Toolkit2 2.3.2
clock_mhz: 1000.0
precision_rates: {fp16: 0.5}
on_one_core: [convolution-table, softmax]
array:
  dataflow: channel-parallel
  input_channels: 32
  reduction_steps:
  - {channels: 32}
  - {channels: 4, taps: 8, max_channels: 4}
  matmul_efficiency: 0.199
  activation_product_efficiency: 0.0242
depthwise: {channels: 32}
pooling: {channels: 16}
elements_per_cycle: {elementwise: 16.0, softmax: 1.0}
sram_kib: 384.0
activations_stay_on_chip: false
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
fusion: [activation, scale, pad, concat, silu, mish]
host: {cycles_per_element: 2.0, bandwidth_gb_s: 10.0}
calibration:
  array.matmul_efficiency: {start: 0.5, low: 0.02, high: 1.0}
  array.activation_product_efficiency: {start: 0.1, low: 0.002, high: 1.0}
  activation_overlap: {start: 0.5, low: 0.01, high: 1.0}
provenance:
  activation_overlap: 'fitted: to 23 networks in latencies.csv, on 6 devices at once'
  array: 'assumed: one arrangement of the MACs that the vendor''s peak rate implies'
  array.activation_product_efficiency: 'fitted: empirical; to 23 networks in latencies.csv, on 6 devices at once'
  array.matmul_efficiency: 'fitted: empirical; to 23 networks in latencies.csv, on 6 devices at once'
  clock_mhz: 'published: airockchip/rknn_model_zoo, scaling_frequency.sh'
  device: 'assumed: not published; typical of such a design'
  fusion: 'assumed: Pad and Concat need no copy; the activations are in the operator list, pages 60 to 63. It lists Add too, but all four chips are measured to pay a pass for a residual'
  layouts: 'published: jas-hacks.blogspot.com/2024/02/rk3588-reverse-engineering-rknn.html, for the RK3588'
  limits: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, section 3.2, for the RK3588'
  on_one_core: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2'
  operators: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, section 3.2, for the RK3588; ReduceSum is assumed to run as a convolution'
  precision_rates: 'published: RK3588 TRM, part 1, chapter 36'
  sram_kib: 'published: RK3588 TRM, part 1, chapter 36; assumed for the other chips'
  weight_overlap: 'assumed: the measurements fit best when a layer''s weights load before it computes'
