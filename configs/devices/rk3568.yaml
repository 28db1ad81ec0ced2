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
  convolution-3d: {int8: 0.754, fp16: 0.872}
  matrix-product: {int8: 0.691, fp16: 0.903}
  matrix-vector: {int8: 0.738, fp16: 0.87}
  attention: {int8: 0.701, fp16: 0.809}
  recurrent: {int8: 0.779, fp16: 0.755}
  output-stage: {int8: 0.69, fp16: 0.606}
  product-outputs: {int8: 0.466, fp16: 0.431}
  gathering: {int8: 0.69, fp16: 0.606}
  fused-add: {int8: 0.69, fp16: 0.606}
  table: {int8: 0.682, fp16: 0.434}
  elementwise: {int8: 0.675, fp16: 0.595}
  broadcast: {int8: 0.69, fp16: 0.605}
  thin: {int8: 0.69, fp16: 0.606}
  softmax: {int8: 0.608, fp16: 0.615}
  normalization: {int8: 0.695, fp16: 0.61}
  reduction: {int8: 0.69, fp16: 0.606}
  pooling: {int8: 0.694, fp16: 0.596}
  nearest-resize: {int8: 0.677, fp16: 0.591}
  bilinear-resize: {int8: 0.682, fp16: 0.599}
  transpose: {int8: 0.681, fp16: 0.598}
  pixel-shuffle: {int8: 0.69, fp16: 0.606}
  copy: {int8: 0.693, fp16: 0.588}
  conversion: 0.648
  weights: {int8: 0.57, fp16: 0.633}
  activations: {int8: 0.621, fp16: 0.509}
  spills: {int8: 0.639, fp16: 0.636}
  sram: {int8: 0.64, fp16: 0.638}
  link: 0.642
  layer-overhead: 0.744
  product-overhead: {int8: 0.825, fp16: 0.767}
  inference-overhead: 0.76
  host-products: 0.652
  host-elements: 0.566
  handover: 0.839
provenance:
  dram_bandwidth_gb_s: 'assumed: the peak of 32 bits at the 1056 MHz that Rockchip''s script gives the RK3566'
  limits: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  operators: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  precision_rates.fp16: 'published: the cycles in the layer tables of RKNN-Toolkit2 2.3.2'
  rewrites.row_multiple: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  vector_precision_rates: 'assumed: twice the bytes take twice the time'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
