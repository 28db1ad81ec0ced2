name: rzv2h
description: Like the DRP-AI3 of Renesas's RZ/V2H, with dense weights
class: soc
vendor: Renesas
timing: tiled
compiled_by: drp-ai-tvm
clock_mhz: 1000.0
efficiency: 0.8
array:
  dataflow: channel-parallel
  pixels: [1, 4]
  input_channels: 16
  output_channels: 64
  reduction_steps:
  - {channels: 16}
  - {channels: 4, taps: 4, max_channels: 4}
  outputs_per_cycle: 64.0
depthwise:
  channels: 64
  pixels: [1, 4]
pooling: {channels: 32}
elements_per_cycle: {elementwise: 1.0, fused: 64.0, table: 8.0, resize: 2.0, movement: 2.0}
engine_overlap: 0.5
weight_overlap: 0.5
activation_overlap: 0.5
sram_kib: 2048.0
weight_buffer_kib: 1024.0
dram_bandwidth_gb_s: 25.6
dram_mib: 16384.0
layer_overhead_cycles: 3000.0
inference_overhead_us: 300.0
output_conversion_ns: 3.0
host: {clock_mhz: 1800.0, bandwidth_gb_s: 5.0, vector_bits: 128, macs_per_cycle: 2.0, cycles_per_element: 8.0, cycles_per_copied_element: 1.0,
  handover_us: 250.0}
work_rates: {convolution: 0.976, pointwise: 0.895, first-layer: 0.877, depthwise: 0.945, grouped: 0.899, dilated: 0.899,
  transposed: 0.899, convolution-3d: 0.899, matrix-product: 0.901, matrix-vector: 0.898, attention: 0.899, recurrent: 0.743,
  output-stage: 0.856, product-outputs: 0.838, gathering: 0.838, fused-add: 0.822, table: 1.26, elementwise: 0.515,
  broadcast: 0.838, thin: 0.838, softmax: 0.838, normalization: 0.838, reduction: 0.838, pooling: 0.544, nearest-resize: 0.937,
  bilinear-resize: 0.838, transpose: 0.838, pixel-shuffle: 0.838, copy: 1.58, conversion: 0.838, weights: 0.646,
  activations: 0.745, spills: 0.877, sram: 0.746, link: 0.746, layer-overhead: 0.636, product-overhead: 0.743, inference-overhead: 0.599,
  host-products: 0.462, host-elements: 0.838, handover: 1.24}
provenance:
  activation_overlap: 'assumed: engines and transfers overlap only in part'
  array: 'assumed: third parties'' notes give 4096 MACs; the shape is not published'
  clock_mhz: 'assumed: the clock at which the array gives the advertised 8 dense TOPS'
  depthwise: 'assumed: a prior, which `work_rates` corrects'
  device: 'assumed: not published; typical of such a design'
  dram_bandwidth_gb_s: 'assumed: the peak of two 32-bit LPDDR4 devices at 1600 MHz'
  dram_mib: 'assumed: a board with 16 GB'
  efficiency: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle: 'assumed: a prior for the reconfigurable processor, chosen with the measurements in view'
  engine_overlap: 'assumed: engines and transfers overlap only in part'
  host: 'assumed: TVM''s untuned kernels on a Cortex-A55; chosen with the measurements in view'
  inference_overhead_us: 'assumed: a prior, which `work_rates` corrects'
  layer_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  output_conversion_ns: 'assumed: chosen with the measurements in view'
  pooling: 'assumed: a prior, which `work_rates` corrects'
  sram_kib: 'assumed: third parties'' notes'
  weight_buffer_kib: 'assumed: third parties'' notes'
  weight_overlap: 'assumed: engines and transfers overlap only in part'
  work_rates: 'fitted: to 42 networks in latencies.csv'
