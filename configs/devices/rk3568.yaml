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
  convolution-3d: {int8: 0.731, fp16: 0.845}
  matrix-product: {int8: 0.67, fp16: 0.875}
  matrix-vector: {int8: 0.715, fp16: 0.844}
  attention: {int8: 0.673, fp16: 0.775}
  recurrent: {int8: 0.753, fp16: 0.73}
  output-stage: {int8: 0.68, fp16: 0.597}
  product-outputs: {int8: 0.456, fp16: 0.423}
  gathering: {int8: 0.68, fp16: 0.597}
  fused-add: {int8: 0.68, fp16: 0.597}
  table: {int8: 0.677, fp16: 0.433}
  elementwise: {int8: 0.664, fp16: 0.586}
  broadcast: {int8: 0.679, fp16: 0.596}
  thin: {int8: 0.68, fp16: 0.597}
  softmax: {int8: 0.647, fp16: 0.65}
  normalization: {int8: 0.685, fp16: 0.601}
  reduction: {int8: 0.68, fp16: 0.597}
  pooling: {int8: 0.683, fp16: 0.587}
  nearest-resize: {int8: 0.666, fp16: 0.582}
  bilinear-resize: {int8: 0.672, fp16: 0.59}
  transpose: {int8: 0.671, fp16: 0.589}
  pixel-shuffle: {int8: 0.68, fp16: 0.597}
  copy: {int8: 0.682, fp16: 0.579}
  conversion: 0.636
  weights: {int8: 0.567, fp16: 0.629}
  activations: {int8: 0.622, fp16: 0.499}
  spills: {int8: 0.635, fp16: 0.627}
  sram: {int8: 0.636, fp16: 0.629}
  link: 0.638
  layer-overhead: 0.719
  product-overhead: {int8: 0.798, fp16: 0.742}
  inference-overhead: 0.735
  host-products: 0.599
  host-elements: 0.307
  handover: 0.77
provenance:
  dram_bandwidth_gb_s: 'assumed: the peak of 32 bits at the 1056 MHz that Rockchip''s script gives the RK3566'
  limits: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  operators: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  precision_rates.fp16: 'published: the cycles in the layer tables of RKNN-Toolkit2 2.3.2'
  rewrites.row_multiple: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  vector_precision_rates: 'assumed: twice the bytes take twice the time'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
