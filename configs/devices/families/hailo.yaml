class: card
vendor: Hailo
timing: streaming
compiled_by: hailo-dataflow-compiler
precision_rates: {w8a16: 0.5, int16: 0.25}
efficiency: 0.62
array:
  dataflow: channel-parallel
  pixels: [1, 8]
  input_channels: 1
  output_channels: 8
  reduction_steps:
  - {channels: 16}
  - {channels: 1, max_channels: 4}
depthwise:
  pixels: [1, 8]
  channels: 1
  cycles_per_tap: 6.0
elements_per_cycle: {elementwise: 0.4, softmax: 0.08, normalization: 0.03, resize: 1.0, interpolation: 0.3, movement: 0.5}
pipeline: {kib_per_controller: 1024.0, normalization_controllers: 8.0, stage_bytes_per_cycle: 8.0, normalization_elements_per_cycle: 1.5,
  fill_share: 0.4, shuffle_elements_per_cycle: 1.0, load_overlap: 1.0}
dram_mib: 4096.0
inference_overhead_us: 50.0
layouts: [NHWC, NCHW]
host: {clock_mhz: 2900.0, vector_bits: 256, macs_per_cycle: 16.0, efficiency: 0.8, core_cache_kib: 256.0, bandwidth_gb_s: 10.0,
  cycles_per_element: 0.5, cycles_per_copied_element: 0.125}
provenance:
  array: 'assumed: not published; a core of 8 pixels by 8 output channels is the least that a layer can be given'
  array.reduction_steps: 'assumed: chosen with the measurements in view'
  depthwise: 'assumed: a depthwise layer has no second output channel to share an input with'
  depthwise.cycles_per_tap: 'assumed: a prior, which `work_rates` corrects'
  device: 'assumed: the default'
  dram_mib: 'assumed: 4 GB, of the host''s memory or of the module''s own, holds the contexts that are not loaded'
  efficiency: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  host: 'assumed: one core of the Core i5-9400 that the Hailo Model Zoo names from v2.19 on'
  inference_overhead_us: 'assumed: a driver call and an interrupt; it limits no measured network'
  layouts: 'assumed: the compiler takes inputs and outputs in the order that suits it, so little is converted'
  pipeline.fill_share: 'assumed: chosen with the measurements in view'
  pipeline.kib_per_controller: 'assumed: chosen with the measurements in view, to tell one context from several'
  pipeline.load_overlap: 'assumed: without it, large networks would have to load their weights faster than the link allows'
  pipeline.normalization_controllers: 'assumed: chosen with the measurements in view; a maximum or mean, a sum and a division, each in several steps'
  pipeline.normalization_elements_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  pipeline.shuffle_elements_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  pipeline.stage_bytes_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  precision: 'published: hailo-ai/hailo_model_zoo v2.18, hailo_model_zoo/cfg/alls'
  precision_rates: 'assumed: model scripts can ask for 16-bit layers, and each doubled width halves the rate'
