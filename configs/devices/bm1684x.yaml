name: bm1684x
description: Like the TPU of Sophgo's BM1684X
family: sophgo
clock_mhz: 1000.0
precision_rates: {fp16: 0.5}
array:
  dataflow: channel-parallel
  pixels: [1, 4]
  input_channels: 64
  output_channels: 64
  reduction_steps:
  - {channels: 64}
  - {channels: 4, taps: 16, max_channels: 4}
  outputs_per_cycle: 256.0
depthwise:
  pixels: [1, 32]
  channels: 64
pooling:
  channels: 64
  pixels: [1, 32]
elements_per_cycle: {elementwise: 256.0, table: 64.0, softmax: 16.0, normalization: 32.0, movement: 32.0, transpose: 16.0}
sram_kib: 16384.0
dram_bandwidth_gb_s: 68.3
dram_mib: 16384.0
host: {clock_mhz: 2300.0, vector_bits: 128, macs_per_cycle: 4.0, efficiency: 0.8, bandwidth_gb_s: 5.0, cycles_per_element: 1.0,
  cycles_per_copied_element: 0.25}
work_rates:
  convolution: {int8: 0.771, fp16: 1.25}
  pointwise: {int8: 1.02, fp16: 1.15}
  first-layer: {int8: 0.913, fp16: 1.15}
  depthwise: {int8: 0.994, fp16: 1.2}
  grouped: {int8: 0.935, fp16: 1.16}
  dilated: {int8: 0.935, fp16: 1.16}
  transposed: {int8: 0.922, fp16: 1.16}
  convolution-3d: {int8: 0.935, fp16: 1.16}
  matrix-product: {int8: 0.949, fp16: 1.19}
  matrix-vector: {int8: 0.935, fp16: 1.16}
  attention: {int8: 0.938, fp16: 1.16}
  recurrent: 0.765
  output-stage: {int8: 0.939, fp16: 0.736}
  product-outputs: {int8: 0.791, fp16: 0.619}
  gathering: {int8: 0.803, fp16: 0.634}
  fused-add: {int8: 0.803, fp16: 0.634}
  table: {int8: 1.08, fp16: 0.673}
  elementwise: {int8: 1.01, fp16: 0.774}
  broadcast: {int8: 0.803, fp16: 0.634}
  thin: {int8: 0.803, fp16: 0.634}
  softmax: {int8: 0.925, fp16: 0.69}
  normalization: {int8: 0.771, fp16: 0.605}
  reduction: {int8: 0.803, fp16: 0.634}
  pooling: {int8: 0.824, fp16: 0.654}
  nearest-resize: {int8: 0.81, fp16: 0.636}
  bilinear-resize: {int8: 0.803, fp16: 0.634}
  transpose: {int8: 0.523, fp16: 0.414}
  pixel-shuffle: {int8: 0.803, fp16: 0.634}
  copy: {int8: 0.985, fp16: 0.797}
  conversion: 0.674
  weights: {int8: 0.699, fp16: 0.668}
  activations: {int8: 0.727, fp16: 0.724}
  spills: 0.751
  sram: 0.735
  link: 0.739
  layer-overhead: 0.726
  product-overhead: 0.765
  inference-overhead: 0.834
  host-products: 0.822
  host-elements: 0.822
  handover: 0.822
provenance:
  array: 'published: sophgo/tpu-mlir, include/tpu_mlir/Backend/BM168x, for the channels; four pixels are assumed'
  clock_mhz: 'assumed: the clock at which the array gives the published 32 TOPS'
  depthwise: 'assumed: the lanes run it at half their width'
  dram_bandwidth_gb_s: 'assumed: the peak of 128 bits of LPDDR4X-4266'
  dram_mib: 'assumed: a board with 16 GB'
  elements_per_cycle: 'assumed: a prior in proportion to the lanes'' published width, which `work_rates` corrects'
  host: 'assumed: one Cortex-A53 core'
  pooling: 'assumed: a prior, which `work_rates` corrects'
  precision_rates: 'published: radxa-docs/docs, Fogwise AirBox, for the SG2300X'
  sram_kib: 'published: sophgo/tpu-mlir, include/tpu_mlir/Backend/BM168x'
  work_rates: 'fitted: to 6 networks in latencies.csv, on 3 devices at once'
