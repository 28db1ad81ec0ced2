name: rk3562
description: Like the NPU of Rockchip's RK3562
family: rk356x
vendor_compiler: {name: rknn, target: rk3562}
dram_bandwidth_gb_s: 12.5
array:
  reduction_steps:
  - {channels: 32}
  - {channels: 4, taps: 8, max_channels: 4, max_taps: 49}
  matmul_efficiency: 0.4
precision_rates: {w8a16: 0.5}
rewrites:
  transposed_strides: [1, 2, 3, 4, 5, 6, 7, 8, 16]
limits:
  Transpose: {max_pixels: null, max_width: null}
  resize:
    resizes:
    - modes: [nearest, linear]
      whole_scales: true
    - modes: [nearest, linear]
      max_scale: 1
    - modes: [nearest]
      scales: [1.25, 1.5]
    - modes: [nearest]
      max_input_side: 48
      max_output_side: 330
    - modes: [linear]
      max_scale: 12
work_rates:
  convolution: {int8: 0.96, fp16: 0.976, w8a16: 0.97}
  pointwise: {int8: 0.954, fp16: 0.974, w8a16: 0.966}
  first-layer: {int8: 0.959, fp16: 0.975, w8a16: 0.969}
  depthwise: {int8: 0.948, fp16: 0.972, w8a16: 0.962}
  grouped: {int8: 0.952, fp16: 0.973, w8a16: 0.964}
  dilated: {int8: 0.951, fp16: 0.973, w8a16: 0.964}
  transposed: {int8: 0.953, fp16: 0.974, w8a16: 0.965}
  convolution-3d: {int8: 0.718, fp16: 0.835, w8a16: 0.784}
  matrix-product: {int8: 0.584, fp16: 0.787, w8a16: 0.685}
  matrix-vector: {int8: 0.694, fp16: 0.819, w8a16: 0.765}
  attention: {int8: 0.668, fp16: 0.776, w8a16: 0.733}
  recurrent: {int8: 0.81, fp16: 0.784, w8a16: 0.784}
  output-stage: {int8: 0.654, fp16: 0.554, w8a16: 0.622}
  product-outputs: {int8: 0.462, fp16: 0.411, w8a16: 0.461}
  gathering: {int8: 0.654, fp16: 0.554, w8a16: 0.622}
  fused-add: {int8: 0.654, fp16: 0.554, w8a16: 0.622}
  table: {int8: 0.714, fp16: 0.418, w8a16: 0.57}
  elementwise: {int8: 0.648, fp16: 0.551, w8a16: 0.617}
  broadcast: {int8: 0.653, fp16: 0.554, w8a16: 0.621}
  thin: {int8: 0.654, fp16: 0.554, w8a16: 0.622}
  softmax: {int8: 0.563, fp16: 0.566, w8a16: 0.581}
  normalization: {int8: 0.663, fp16: 0.563, w8a16: 0.629}
  reduction: {int8: 0.654, fp16: 0.554, w8a16: 0.622}
  pooling: {int8: 0.646, fp16: 0.536, w8a16: 0.608}
  nearest-resize: {int8: 0.638, fp16: 0.538, w8a16: 0.606}
  bilinear-resize: {int8: 0.65, fp16: 0.551, w8a16: 0.618}
  transpose: {int8: 0.639, fp16: 0.541, w8a16: 0.608}
  pixel-shuffle: {int8: 0.654, fp16: 0.554, w8a16: 0.622}
  copy: {int8: 0.634, fp16: 0.506, w8a16: 0.587}
  conversion: 0.521
  stream: {int8: 0.654, fp16: 0.554, w8a16: 0.622}
  weights: {int8: 0.626, fp16: 0.698, w8a16: 0.701}
  activations: {int8: 0.761, fp16: 0.648, w8a16: 0.743}
  spills: {int8: 0.731, fp16: 0.731, w8a16: 0.764}
  sram: {int8: 0.732, fp16: 0.732, w8a16: 0.766}
  link: 0.734
  context-weights: {int8: 0.732, fp16: 0.732, w8a16: 0.768}
  context-tensors: 0.733
  context-setup: 0.784
  layer-overhead: 0.777
  product-overhead: {int8: 0.868, fp16: 0.803, w8a16: 0.803}
  inference-overhead: 0.798
  host-products: 0.77
  host-elements: 0.571
  handover: 0.884
provenance:
  array.matmul_efficiency: 'assumed: a prior, which `work_rates` corrects'
  array.reduction_steps: 'assumed: the boards are measured as if a thin first layer packed its taps, though RKNN''s table doesn''t show it'
  dram_bandwidth_gb_s: 'assumed: the peak of 32 bits at the 1560 MHz of Rockchip''s script'
  limits.Transpose: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  limits.resize: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  precision_rates.w8a16: 'assumed: its operator list has w8a16, and 16-bit activations take two passes'
  rewrites.transposed_strides: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, which gives 1 to 8; the toolkit also builds 16'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
