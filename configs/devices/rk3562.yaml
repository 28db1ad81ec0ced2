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
  convolution-3d: {int8: 0.599, fp16: 0.787, w8a16: 0.706}
  matrix-product: {int8: 0.539, fp16: 0.8, w8a16: 0.67}
  matrix-vector: {int8: 0.583, fp16: 0.783, w8a16: 0.696}
  attention: {int8: 0.549, fp16: 0.719, w8a16: 0.65}
  recurrent: {int8: 0.782, fp16: 0.758, w8a16: 0.758}
  output-stage: {int8: 0.643, fp16: 0.566, w8a16: 0.622}
  product-outputs: {int8: 0.431, fp16: 0.401, w8a16: 0.441}
  gathering: {int8: 0.643, fp16: 0.566, w8a16: 0.622}
  fused-add: {int8: 0.643, fp16: 0.566, w8a16: 0.622}
  table: {int8: 0.665, fp16: 0.43, w8a16: 0.558}
  elementwise: {int8: 0.629, fp16: 0.556, w8a16: 0.611}
  broadcast: {int8: 0.642, fp16: 0.565, w8a16: 0.621}
  thin: {int8: 0.643, fp16: 0.566, w8a16: 0.622}
  softmax: {int8: 0.586, fp16: 0.589, w8a16: 0.602}
  normalization: {int8: 0.648, fp16: 0.57, w8a16: 0.626}
  reduction: {int8: 0.643, fp16: 0.566, w8a16: 0.622}
  pooling: {int8: 0.64, fp16: 0.552, w8a16: 0.613}
  nearest-resize: {int8: 0.629, fp16: 0.551, w8a16: 0.608}
  bilinear-resize: {int8: 0.635, fp16: 0.56, w8a16: 0.615}
  transpose: {int8: 0.634, fp16: 0.559, w8a16: 0.614}
  pixel-shuffle: {int8: 0.643, fp16: 0.566, w8a16: 0.622}
  copy: {int8: 0.645, fp16: 0.548, w8a16: 0.614}
  conversion: 0.598
  weights: {int8: 0.628, fp16: 0.698, w8a16: 0.701}
  activations: {int8: 0.742, fp16: 0.591, w8a16: 0.707}
  spills: {int8: 0.721, fp16: 0.711, w8a16: 0.751}
  sram: {int8: 0.722, fp16: 0.713, w8a16: 0.753}
  link: 0.724
  layer-overhead: 0.748
  product-overhead: {int8: 0.828, fp16: 0.771, w8a16: 0.771}
  inference-overhead: 0.766
  host-products: 0.655
  host-elements: 0.371
  handover: 0.838
provenance:
  array.matmul_efficiency: 'assumed: a prior, which `work_rates` corrects'
  array.reduction_steps: 'assumed: the boards are measured as if a thin first layer packed its taps, though RKNN''s table doesn''t show it'
  dram_bandwidth_gb_s: 'assumed: the peak of 32 bits at the 1560 MHz of Rockchip''s script'
  limits.Transpose: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  limits.resize: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  precision_rates.w8a16: 'assumed: its operator list has w8a16, and 16-bit activations take two passes'
  rewrites.transposed_strides: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, which gives 1 to 8; the toolkit also builds 16'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
