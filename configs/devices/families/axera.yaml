class: soc
vendor: Axera
timing: tiled
compiled_by: pulsar2
precision_rates: {w8a16: 0.5}
efficiency: 0.9
array:
  dataflow: channel-parallel
  pixels: [1, 2]
  input_channels: 32
  output_channels: 32
  reduction_steps:
  - {channels: 32}
  - {channels: 4, taps: 8, max_channels: 4}
  packs_groups: true
  outputs_per_cycle: 64.0
depthwise:
  channels: 64
  pixels: [2, 2]
pooling: {channels: 128}
elements_per_cycle: {elementwise: 32.0, fused: 128.0, table: 64.0, softmax: 8.0, normalization: 8.0, interpolation: 16.0,
  transpose: 16.0}
engine_overlap: 0.5
weight_overlap: 0.9
activation_overlap: 0.9
spilled_share: 0.5
layer_overhead_cycles: 500.0
step_overhead_cycles: 5000.0
inference_overhead_us: 30.0
provenance:
  activation_overlap: 'assumed: engines and transfers overlap only in part'
  array: 'assumed: 2048 MACs a core; the shape is the better of two that were tried on the measurements'
  depthwise: 'assumed: a prior, which `work_rates` corrects'
  device: 'assumed: not published; typical of such a design'
  efficiency: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  engine_overlap: 'assumed: engines and transfers overlap only in part'
  inference_overhead_us: 'assumed: a prior, which `work_rates` corrects'
  layer_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  pooling: 'assumed: a prior, which `work_rates` corrects'
  precision_rates: 'assumed: 16-bit activations take two passes'
  spilled_share: 'assumed: the compiler runs neighbouring layers tile by tile, so only a share of a large tensor leaves the chip'
  step_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  weight_overlap: 'assumed: engines and transfers overlap only in part'
