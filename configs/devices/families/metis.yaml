class: card
vendor: Axelera
timing: tiled
compiled_by: voyager
clock_mhz: 800.0
parallel_frames: 4
efficiency: 0.5
array:
  dataflow: channel-parallel
  input_channels: 512
  output_channels: 64
  reduction_steps:
  - {channels: 64}
  - {channels: 4, max_channels: 4}
  packs_groups: true
  weights_per_cycle: 64.0
  outputs_per_cycle: 32.0
depthwise: {channels: 64, taps: 1}
pooling: {channels: 64}
tensor_block: [1, 1, 64]
elements_per_cycle: {elementwise: 16.0, fused: 64.0, table: 32.0, softmax: 4.0, normalization: 4.0, interpolation: 8.0,
  transpose: 8.0, thin: 256.0}
engine_overlap: 0.5
weight_overlap: 0.5
activation_overlap: 0.5
sram_kib: 4096.0
weight_cache_kib: 24576.0
spilled_share: 0.5
layer_overhead_cycles: 3000.0
inference_overhead_us: 100.0
host: {clock_mhz: 4000.0, vector_bits: 256, macs_per_cycle: 16.0, efficiency: 0.8, core_cache_kib: 1024.0, bandwidth_gb_s: 20.0,
  link_gb_s: 3.9, cycles_per_element: 0.5, cycles_per_copied_element: 0.125}
provenance:
  activation_overlap: 'assumed: engines and transfers overlap only in part'
  array: 'assumed: a quarter of the published 214 TOPS, on words of 64 channels; each layer''s weights are first written into the array'
  clock_mhz: 'published: axelera-ai-hub/voyager-sdk, docs/reference/system/hardware.md'
  depthwise: 'assumed: a prior, which `work_rates` corrects'
  device: 'assumed: not published; typical of such a design'
  efficiency: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle.thin: 'assumed: the normalisation of an image costs little; chosen with the measurements in view'
  engine_overlap: 'assumed: engines and transfers overlap only in part'
  host: 'assumed: one core of a PC, over PCIe Gen3 x4'
  inference_overhead_us: 'assumed: a prior, which `work_rates` corrects'
  layer_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  parallel_frames: 'published: axelera-ai-hub/voyager-sdk, docs/reference/system/hardware.md; each core runs a frame of its own'
  pooling: 'assumed: a prior, which `work_rates` corrects'
  spilled_share: 'assumed: the L2 holds a share of what leaves a core'
  sram_kib: 'published: axelera-ai-hub/voyager-sdk, docs/reference/compiler/compiler-config-ref.md; one core''s L1'
  tensor_block: 'assumed: channels are padded to a word (axelera-ai-hub/voyager-sdk, docs/reference/compiler/compiler-config-ref.md), taken as 64'
  weight_cache_kib: 'assumed: three quarters of the shared L2 of 32 MiB'
  weight_overlap: 'assumed: engines and transfers overlap only in part'
