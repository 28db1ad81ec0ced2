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
work_rates: {convolution: 0.987, pointwise: 0.916, first-layer: 0.894, depthwise: 0.95, grouped: 0.91, dilated: 0.91,
  transposed: 0.91, convolution-3d: 0.91, matrix-product: 0.913, matrix-vector: 0.91, attention: 0.91, recurrent: 0.721,
  output-stage: 0.886, product-outputs: 0.861, gathering: 0.861, fused-add: 0.846, table: 1.45, elementwise: 0.517,
  broadcast: 0.861, thin: 0.861, softmax: 0.861, normalization: 0.861, reduction: 0.861, pooling: 0.564, bilinear-resize: 0.861,
  transpose: 0.861, pixel-shuffle: 0.861, copy: 1.58, conversion: 0.861, weights: 0.627, activations: 0.739, spills: 0.886,
  sram: 0.739, link: 0.739, layer-overhead: 0.6, product-overhead: 0.721, inference-overhead: 0.534, host-products: 0.446,
  host-elements: 0.882, handover: 1.54}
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
