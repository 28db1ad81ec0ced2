class: soc
vendor: Intel
timing: tiled
compiled_by: openvino-npu
cores: 2
precision_rates: {fp16: 0.5}
vector_precision_rates: {fp16: 1.0}
efficiency: 0.8
array:
  dataflow: channel-parallel
  pixels: [4, 4]
  input_channels: 8
  output_channels: 16
  reduction_steps:
  - {channels: 16}
  - {channels: 4, taps: 2, max_channels: 4}
  outputs_per_cycle: 32.0
depthwise:
  pixels: [4, 4]
  channels: 16
  cycles_per_tap: 2.0
pooling: {channels: 64}
elements_per_cycle: {elementwise: 16.0, fused: 16.0, table: 2.0, softmax: 1.0, normalization: 1.0, reduction: 4.0,
  interpolation: 4.0, transpose: 8.0}
engine_overlap: 0.5
weight_overlap: 0.5
activation_overlap: 0.5
sram_kib: 3872.0
spilled_share: 0.5
dram_bandwidth_gb_s: 40.0
dram_mib: 16384.0
layer_overhead_cycles: 8000.0
step_overhead_cycles: 15000.0
inference_overhead_us: 200.0
host: {clock_mhz: 4000.0, vector_bits: 256, macs_per_cycle: 16.0, efficiency: 0.8, core_cache_kib: 2048.0, bandwidth_gb_s: 20.0,
  cycles_per_element: 0.5, cycles_per_copied_element: 0.125}
provenance:
  activation_overlap: 'assumed: engines and transfers overlap only in part'
  array: 'assumed: 2048 MACs a tile (chipsandcheese.com/p/intel-meteor-lakes-npu), on channels that npu_compiler aligns to 16; the shape is a guess'
  cores: 'published: openvinotoolkit/npu_compiler, src/vpux_compiler; both chips are taken to have the NPU 3720'
  depthwise: 'assumed: a prior, which `work_rates` corrects'
  device: 'assumed: not published; typical of such a design'
  dram_bandwidth_gb_s: 'assumed: the peak of two DMA ports; npu_compiler reckons with 27 GB/s, which VGG exceeds'
  dram_mib: 'assumed: a computer with 16 GB'
  efficiency: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle: 'assumed: a prior; activations other than rectifiers run on the slow vector processors, which was chosen with the measurements in view'
  engine_overlap: 'assumed: engines and transfers overlap only in part'
  host: 'assumed: one performance core'
  inference_overhead_us: 'assumed: a prior, which `work_rates` corrects'
  layer_overhead_cycles: 'assumed: chosen with the measurements in view'
  pooling: 'assumed: a prior, which `work_rates` corrects'
  precision_rates: 'assumed: fp16 takes two int8 multipliers'
  spilled_share: 'assumed: the compiler runs neighbouring layers tile by tile, so only a share of a large tensor leaves the chip'
  sram_kib: 'published: openvinotoolkit/npu_compiler, src/vpux_compiler, which gives 1936 KB; taken as the size for each tile'
  step_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  vector_precision_rates: 'assumed: the vector processors compute in fp16 whatever the precision'
  weight_overlap: 'assumed: engines and transfers overlap only in part'
