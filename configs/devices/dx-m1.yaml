name: dx-m1
description: Like DEEPX's DX-M1 on an M.2 card. Each of its three cores runs a frame
class: card
vendor: DEEPX
timing: tiled
compiled_by: dx-com
clock_mhz: 1000.0
parallel_frames: 3
efficiency: 0.8
array:
  dataflow: channel-parallel
  pixels: [1, 4]
  input_channels: 32
  output_channels: 32
  reduction_steps:
  - {channels: 32}
  - {channels: 4, taps: 8, max_channels: 4}
  packs_groups: true
  outputs_per_cycle: 32.0
depthwise:
  channels: 32
  taps: 1
  pixels: [1, 4]
pooling: {channels: 64}
elements_per_cycle: {elementwise: 16.0, fused: 64.0, table: 16.0, softmax: 4.0, normalization: 4.0, interpolation: 8.0,
  transpose: 8.0}
engine_overlap: 0.5
weight_overlap: 0.5
activation_overlap: 0.5
sram_kib: 2048.0
spilled_share: 0.5
dram_bandwidth_gb_s: 44.8
dram_mib: 4096.0
layer_overhead_cycles: 5000.0
inference_overhead_us: 400.0
output_conversion_ns: 10.0
host: {clock_mhz: 3000.0, vector_bits: 256, macs_per_cycle: 8.0, efficiency: 0.8, core_cache_kib: 512.0, bandwidth_gb_s: 10.0,
  cores: 4, link_gb_s: 1.97, cycles_per_element: 0.5, cycles_per_copied_element: 0.125}
work_rates: {convolution: 1.07, first-layer: 1.01, depthwise: 0.996, grouped: 0.997, dilated: 0.997, transposed: 0.997,
  convolution-3d: 0.997, matrix-product: 0.997, matrix-vector: 0.997, attention: 0.996, recurrent: 0.842, output-stage: 0.915,
  product-outputs: 0.853, gathering: 0.855, fused-add: 0.869, table: 0.571, elementwise: 0.855, broadcast: 0.855,
  thin: 0.855, softmax: 0.846, normalization: 0.855, reduction: 0.855, pooling: 0.869, nearest-resize: 0.856, bilinear-resize: 0.855,
  transpose: 0.844, pixel-shuffle: 0.855, copy: 0.764, conversion: 0.858, weights: 0.956, spills: 0.942, sram: 0.947,
  link: 0.961, layer-overhead: 0.677, product-overhead: 0.842, inference-overhead: 0.74, host-products: 0.91, host-elements: 0.91,
  handover: 0.857}
provenance:
  activation_overlap: 'assumed: engines and transfers overlap only in part'
  array: 'assumed: a third of the published 25 TOPS; the shape is not published'
  clock_mhz: 'published: radxa-docs/docs, the pages on the AICore DX-M1'
  depthwise: 'assumed: a prior, which `work_rates` corrects'
  device: 'assumed: not published; typical of such a design'
  dram_bandwidth_gb_s: 'assumed: the peak of 64 bits at the published 5600 Mb/s'
  dram_mib: 'published: DEEPX-AI/dx-all-suite, the reports of dx-benchmark'
  efficiency: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle.table: 'assumed: chosen with the measurements in view'
  engine_overlap: 'assumed: engines and transfers overlap only in part'
  host: 'assumed: ONNX Runtime on an Intel N97 over PCIe Gen3 x2, as in the measurements'
  inference_overhead_us: 'assumed: chosen with the measurements in view'
  layer_overhead_cycles: 'assumed: chosen with the measurements in view'
  output_conversion_ns: 'assumed: chosen with the measurements in view'
  parallel_frames: 'assumed: the runtime spreads frames over the three cores'
  pooling: 'assumed: a prior, which `work_rates` corrects'
  spilled_share: 'assumed: the compiler runs neighbouring layers tile by tile, so only a share of a large tensor leaves the chip'
  weight_overlap: 'assumed: engines and transfers overlap only in part'
  work_rates: 'fitted: to 12 networks in latencies.csv'
