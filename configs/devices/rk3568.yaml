name: rk3568
description: Like the NPU of Rockchip's RK3566 and RK3568, which has no Softmax
family: rk356x
vendor_compiler: {name: rknn, target: rk3568}
operators: [Conv, ConvTranspose, Gemm, MatMul, Einsum, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu,
  Clip, LeakyRelu, PRelu, Sigmoid, Tanh, HardSigmoid, HardSwish, Gelu, Swish, Elu, Softplus, ThresholdedRelu, Abs,
  Neg, Sqrt, Add, Sub, Sum, Mul, Div, Pow, Max, Where, Cast, BatchNormalization, resize, Concat, Split, Slice, Pad,
  Transpose, Gather, GatherElements, Expand, Tile, LayerNormalization, RMSNormalization, InstanceNormalization,
  GroupNormalization, LpNormalization, ReduceMean, ReduceSum, ReduceL2, CumSum, recurrent]
dram_bandwidth_gb_s: 8.4
depthwise: {channels: 32}
precision_rates: {fp16: 0.25}
vector_precision_rates: {fp16: 0.5}
rewrites: {group_channel_multiple: 8, row_multiple: 8}
limits:
  Pad: {channel_multiple: 8}
  Transpose:
    permutations:
    - [0, 3, 2, 1]
    channel_multiple: 8
    width_multiple: 8
    max_pixels: null
    other_forms:
    - permutations:
      - [0, 2, 1]
      channel_multiple: 8
      width_multiple: 8
      only_after: [matmul, normalization]
    - permutations:
      - [0, 2, 1, 3, 4]
      - [0, 1, 3, 5, 2, 4]
      - [0, 1, 4, 2, 5, 3]
      - [0, 3, 4, 1, 5, 2]
  normalization:
    axes: [channels]
    other_forms:
    - {max_rows: 1}
  InstanceNormalization: {precision: fp16, max_rank: 3, counts_unit_axes: true}
  LSTM: {max_batch: 1}
  GRU: {max_batch: 1}
  reduction:
    axes: [channels, width]
    keeps_axes: true
    other_forms:
    - {max_rank: 2}
    - {max_rows: 1}
work_rates:
  convolution: {int8: 0.948, fp16: 0.994}
  pointwise: {int8: 0.947, fp16: 0.997}
  first-layer: {int8: 0.957, fp16: 1.0}
  depthwise: {int8: 0.942, fp16: 0.997}
  grouped: {int8: 0.947, fp16: 1.0}
  dilated: {int8: 0.947, fp16: 0.999}
  transposed: {int8: 0.949, fp16: 1.0}
  convolution-3d: {int8: 0.696, fp16: 0.996}
  matrix-product: {int8: 0.603, fp16: 1.0}
  matrix-vector: {int8: 0.675, fp16: 0.981}
  attention: {int8: 0.651, fp16: 0.93}
  recurrent: {int8: 0.787, fp16: 0.762}
  output-stage: {int8: 0.727, fp16: 0.616}
  product-outputs: {int8: 0.513, fp16: 0.457}
  gathering: {int8: 0.727, fp16: 0.616}
  fused-add: {int8: 0.727, fp16: 0.616}
  table: {int8: 0.759, fp16: 0.445}
  elementwise: {int8: 0.719, fp16: 0.611}
  broadcast: {int8: 0.726, fp16: 0.615}
  thin: {int8: 0.727, fp16: 0.616}
  softmax: {int8: 0.658, fp16: 0.662}
  normalization: {int8: 0.736, fp16: 0.625}
  reduction: {int8: 0.727, fp16: 0.616}
  pooling: {int8: 0.724, fp16: 0.6}
  nearest-resize: {int8: 0.71, fp16: 0.599}
  bilinear-resize: {int8: 0.722, fp16: 0.612}
  transpose: {int8: 0.71, fp16: 0.601}
  pixel-shuffle: {int8: 0.727, fp16: 0.616}
  copy: {int8: 0.704, fp16: 0.562}
  conversion: 0.584
  stream: {int8: 0.727, fp16: 0.616}
  weights: {int8: 0.57, fp16: 0.636}
  activations: {int8: 0.63, fp16: 0.536}
  spills: 0.644
  sram: 0.645
  link: 0.647
  context-weights: 0.645
  context-tensors: 0.646
  context-setup: 0.762
  layer-overhead: 0.754
  product-overhead: {int8: 0.843, fp16: 0.78}
  inference-overhead: 0.772
  host-products: 0.758
  host-elements: 0.558
  handover: 0.875
provenance:
  dram_bandwidth_gb_s: 'assumed: the peak of 32 bits at the 1056 MHz that Rockchip''s script gives the RK3566'
  limits: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  operators: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  precision_rates.fp16: 'published: the cycles in the layer tables of RKNN-Toolkit2 2.3.2'
  rewrites.row_multiple: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  vector_precision_rates: 'assumed: twice the bytes take twice the time'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
