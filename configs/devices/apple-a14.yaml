name: apple-a14
description: Like the Neural Engine of Apple's A14, in the iPhone 12
class: soc
vendor: Apple
timing: tiled
compiled_by: core-ml
clock_mhz: 1350.0
precision: fp16
efficiency: 0.8
array:
  dataflow: channel-parallel
  pixels: [2, 8]
  input_channels: 4
  output_channels: 64
  packs_groups: true
  outputs_per_cycle: 128.0
depthwise:
  pixels: [2, 8]
  channels: 32
pooling: {channels: 128}
elements_per_cycle: {elementwise: 64.0, fused: 256.0, table: 128.0, softmax: 16.0, normalization: 16.0, interpolation: 32.0,
  transpose: 32.0}
engine_overlap: 0.5
weight_overlap: 0.5
activation_overlap: 0.5
sram_kib: 4096.0
spilled_share: 0.35
dram_bandwidth_gb_s: 34.1
dram_mib: 4096.0
layer_overhead_cycles: 2000.0
inference_overhead_us: 100.0
host: {clock_mhz: 3000.0, vector_bits: 128, macs_per_cycle: 16.0, efficiency: 0.8, core_cache_kib: 4096.0, bandwidth_gb_s: 20.0,
  cycles_per_element: 1.0, cycles_per_copied_element: 0.25}
work_rates: {convolution: 1.13, pointwise: 1.25, first-layer: 1.15, depthwise: 1.25, grouped: 1.13, dilated: 1.13,
  transposed: 1.13, convolution-3d: 1.13, matrix-product: 0.802, matrix-vector: 1.13, attention: 1.06, recurrent: 1.21,
  output-stage: 1.38, product-outputs: 1.21, gathering: 1.22, fused-add: 1.24, table: 1.56, elementwise: 1.28, broadcast: 1.25,
  thin: 1.22, softmax: 1.11, normalization: 1.13, reduction: 1.22, pooling: 1.36, nearest-resize: 1.22, bilinear-resize: 1.22,
  transpose: 1.2, pixel-shuffle: 1.22, copy: 1.17, conversion: 1.22, layer-overhead: 1.74, product-overhead: 1.21,
  inference-overhead: 1.23, host-products: 1.13, host-elements: 1.13, handover: 1.13}
provenance:
  activation_overlap: 'assumed: engines and transfers overlap only in part'
  array: 'assumed: 16 cores of 256 MACs, which share the output channels; the shape is not published'
  clock_mhz: 'assumed: the clock at which the array gives the advertised 11 TOPS'
  depthwise: 'assumed: a prior, which `work_rates` corrects'
  device: 'assumed: not published; typical of such a design'
  dram_bandwidth_gb_s: 'assumed: the peak of 64 bits of LPDDR4X-4266'
  dram_mib: 'assumed: a phone with 4 GB'
  efficiency: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  engine_overlap: 'assumed: engines and transfers overlap only in part'
  host: 'assumed: one performance core; Core ML may use the GPU instead'
  inference_overhead_us: 'assumed: a prior, which `work_rates` corrects'
  layer_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  pooling: 'assumed: a prior, which `work_rates` corrects'
  precision: 'assumed: it appears to compute in fp16 (hollance/neural-engine, docs/16-bit.md)'
  spilled_share: 'assumed: the chip''s system cache holds most of what leaves the Neural Engine'
  weight_overlap: 'assumed: engines and transfers overlap only in part'
  work_rates: 'fitted: to 19 networks in latencies.csv'
