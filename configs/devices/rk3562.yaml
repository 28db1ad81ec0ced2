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
  convolution-3d: {int8: 0.602, fp16: 0.8, w8a16: 0.713}
  matrix-product: {int8: 0.542, fp16: 0.814, w8a16: 0.676}
  matrix-vector: {int8: 0.587, fp16: 0.795, w8a16: 0.703}
  attention: {int8: 0.557, fp16: 0.739, w8a16: 0.662}
  recurrent: {int8: 0.787, fp16: 0.763, w8a16: 0.763}
  output-stage: {int8: 0.643, fp16: 0.564, w8a16: 0.623}
  product-outputs: {int8: 0.434, fp16: 0.402, w8a16: 0.444}
  gathering: {int8: 0.643, fp16: 0.564, w8a16: 0.623}
  fused-add: {int8: 0.643, fp16: 0.564, w8a16: 0.623}
  table: {int8: 0.665, fp16: 0.423, w8a16: 0.557}
  elementwise: {int8: 0.629, fp16: 0.554, w8a16: 0.612}
  broadcast: {int8: 0.642, fp16: 0.563, w8a16: 0.622}
  thin: {int8: 0.643, fp16: 0.564, w8a16: 0.623}
  softmax: {int8: 0.541, fp16: 0.547, w8a16: 0.562}
  normalization: {int8: 0.647, fp16: 0.568, w8a16: 0.627}
  reduction: {int8: 0.643, fp16: 0.564, w8a16: 0.623}
  pooling: {int8: 0.641, fp16: 0.55, w8a16: 0.615}
  nearest-resize: {int8: 0.629, fp16: 0.55, w8a16: 0.61}
  bilinear-resize: {int8: 0.635, fp16: 0.558, w8a16: 0.617}
  transpose: {int8: 0.634, fp16: 0.556, w8a16: 0.615}
  pixel-shuffle: {int8: 0.643, fp16: 0.564, w8a16: 0.623}
  copy: {int8: 0.645, fp16: 0.547, w8a16: 0.616}
  conversion: 0.599
  weights: {int8: 0.629, fp16: 0.699, w8a16: 0.704}
  activations: {int8: 0.742, fp16: 0.608, w8a16: 0.717}
  spills: {int8: 0.722, fp16: 0.718, w8a16: 0.756}
  sram: {int8: 0.723, fp16: 0.721, w8a16: 0.759}
  link: 0.726
  layer-overhead: 0.752
  product-overhead: {int8: 0.834, fp16: 0.775, w8a16: 0.775}
  inference-overhead: 0.771
  host-products: 0.656
  host-elements: 0.573
  handover: 0.841
provenance:
  array.matmul_efficiency: 'assumed: a prior, which `work_rates` corrects'
  array.reduction_steps: 'assumed: the boards are measured as if a thin first layer packed its taps, though RKNN''s table doesn''t show it'
  dram_bandwidth_gb_s: 'assumed: the peak of 32 bits at the 1560 MHz of Rockchip''s script'
  limits.Transpose: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  limits.resize: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  precision_rates.w8a16: 'assumed: its operator list has w8a16, and 16-bit activations take two passes'
  rewrites.transposed_strides: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, which gives 1 to 8; the toolkit also builds 16'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
