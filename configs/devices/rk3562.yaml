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
  convolution-3d: {int8: 0.598, fp16: 0.787, w8a16: 0.706}
  matrix-product: {int8: 0.539, fp16: 0.8, w8a16: 0.669}
  matrix-vector: {int8: 0.583, fp16: 0.782, w8a16: 0.696}
  attention: {int8: 0.549, fp16: 0.718, w8a16: 0.65}
  recurrent: {int8: 0.781, fp16: 0.757, w8a16: 0.757}
  output-stage: {int8: 0.641, fp16: 0.563, w8a16: 0.619}
  product-outputs: {int8: 0.43, fp16: 0.399, w8a16: 0.439}
  gathering: {int8: 0.641, fp16: 0.563, w8a16: 0.619}
  fused-add: {int8: 0.641, fp16: 0.563, w8a16: 0.619}
  table: {int8: 0.665, fp16: 0.426, w8a16: 0.556}
  elementwise: {int8: 0.627, fp16: 0.553, w8a16: 0.609}
  broadcast: {int8: 0.641, fp16: 0.562, w8a16: 0.619}
  thin: {int8: 0.641, fp16: 0.563, w8a16: 0.619}
  softmax: {int8: 0.585, fp16: 0.587, w8a16: 0.6}
  normalization: {int8: 0.646, fp16: 0.567, w8a16: 0.623}
  reduction: {int8: 0.641, fp16: 0.563, w8a16: 0.619}
  pooling: {int8: 0.639, fp16: 0.549, w8a16: 0.611}
  nearest-resize: {int8: 0.628, fp16: 0.548, w8a16: 0.606}
  bilinear-resize: {int8: 0.634, fp16: 0.557, w8a16: 0.613}
  transpose: {int8: 0.633, fp16: 0.556, w8a16: 0.612}
  pixel-shuffle: {int8: 0.641, fp16: 0.563, w8a16: 0.619}
  copy: {int8: 0.643, fp16: 0.546, w8a16: 0.611}
  conversion: 0.596
  weights: {int8: 0.629, fp16: 0.698, w8a16: 0.701}
  activations: {int8: 0.742, fp16: 0.595, w8a16: 0.709}
  spills: {int8: 0.721, fp16: 0.711, w8a16: 0.75}
  sram: {int8: 0.721, fp16: 0.714, w8a16: 0.753}
  link: 0.724
  layer-overhead: 0.747
  product-overhead: {int8: 0.828, fp16: 0.77, w8a16: 0.77}
  inference-overhead: 0.765
  host-products: 0.654
  host-elements: 0.343
  handover: 0.837
provenance:
  array.matmul_efficiency: 'assumed: a prior, which `work_rates` corrects'
  array.reduction_steps: 'assumed: the boards are measured as if a thin first layer packed its taps, though RKNN''s table doesn''t show it'
  dram_bandwidth_gb_s: 'assumed: the peak of 32 bits at the 1560 MHz of Rockchip''s script'
  limits.Transpose: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  limits.resize: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  precision_rates.w8a16: 'assumed: its operator list has w8a16, and 16-bit activations take two passes'
  rewrites.transposed_strides: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, which gives 1 to 8; the toolkit also builds 16'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
