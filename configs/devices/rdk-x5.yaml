name: rdk-x5
description: Like the BPU of D-Robotics' RDK X5
class: soc
vendor: D-Robotics
timing: tiled
compiled_by: openexplorer
clock_mhz: 1000.0
precision_rates: {w8a16: 0.5}
parallel_frames: 1
efficiency: 0.5
array:
  dataflow: channel-parallel
  pixels: [2, 8]
  input_channels: 8
  output_channels: 32
  reduction_steps:
  - {channels: 8}
  - {channels: 4, taps: 2, max_channels: 4}
  packs_groups: true
  outputs_per_cycle: 64.0
depthwise:
  channels: 16
  pixels: [2, 8]
pooling: {channels: 128}
elements_per_cycle: {elementwise: 32.0, fused: 128.0, table: 64.0, softmax: 8.0, normalization: 8.0, interpolation: 16.0,
  transpose: 16.0}
engine_overlap: 0.5
weight_overlap: 0.9
activation_overlap: 0.9
sram_kib: 2048.0
dram_bandwidth_gb_s: 17.0
dram_mib: 4096.0
layer_overhead_cycles: 500.0
step_overhead_cycles: 5000.0
inference_overhead_us: 400.0
output_conversion_ns: 2.0
host: {clock_mhz: 1800.0, vector_bits: 128, macs_per_cycle: 4.0, efficiency: 0.8, bandwidth_gb_s: 5.0, cycles_per_element: 1.0,
  cycles_per_copied_element: 0.25}
work_rates: {convolution: 1.03, pointwise: 0.786, first-layer: 0.906, depthwise: 1.29, grouped: 0.88, dilated: 0.88,
  transposed: 0.89, convolution-3d: 0.88, matrix-product: 0.872, matrix-vector: 0.883, attention: 0.857, recurrent: 0.759,
  output-stage: 0.911, product-outputs: 0.659, gathering: 0.678, fused-add: 0.659, table: 0.79, elementwise: 0.355,
  broadcast: 0.789, thin: 0.678, softmax: 0.494, normalization: 0.546, reduction: 0.675, pooling: 0.556, nearest-resize: 0.709,
  bilinear-resize: 0.678, transpose: 0.533, pixel-shuffle: 0.678, copy: 0.767, conversion: 0.672, weights: 0.478,
  activations: 0.784, spills: 0.586, sram: 0.624, link: 0.624, layer-overhead: 0.766, product-overhead: 0.759, inference-overhead: 0.742,
  host-products: 0.788, host-elements: 0.788, handover: 0.99}
provenance:
  activation_overlap: 'assumed: engines and transfers overlap only in part'
  array: 'assumed: 4096 MACs, which come near the advertised 10 TOPS; the shape is not published'
  clock_mhz: 'published: D-Robotics/rdk_model_zoo, samples/vision/classification/README.md'
  depthwise: 'assumed: a prior, which `work_rates` corrects'
  device: 'assumed: not published; typical of such a design'
  dram_bandwidth_gb_s: 'assumed: the peak of 32 bits of LPDDR4-4266'
  dram_mib: 'assumed: a board with 4 GB'
  efficiency: 'assumed: chosen with the measurements in view'
  elements_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  engine_overlap: 'assumed: engines and transfers overlap only in part'
  host: 'assumed: one Cortex-A55 core'
  inference_overhead_us: 'assumed: a prior, which `work_rates` corrects'
  layer_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  output_conversion_ns: 'assumed: chosen with the measurements in view'
  parallel_frames: 'assumed: with two threads, the CPU works on one frame while the BPU runs another'
  pooling: 'assumed: a prior, which `work_rates` corrects'
  precision_rates: 'assumed: 16-bit activations take two passes'
  step_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  weight_overlap: 'assumed: engines and transfers overlap only in part'
  work_rates: 'fitted: to 37 networks in latencies.csv'
