family: sophgo
clock_mhz: 900.0
precision_rates: {fp16: 0.25}
array:
  dataflow: channel-parallel
  pixels: [1, 4]
  input_channels: 32
  output_channels: 32
  reduction_steps:
  - {channels: 32}
  - {channels: 4, taps: 8, max_channels: 4}
  outputs_per_cycle: 32.0
depthwise:
  pixels: [1, 8]
  channels: 32
pooling:
  channels: 32
  pixels: [1, 8]
elements_per_cycle: {elementwise: 32.0, table: 8.0, softmax: 2.0, normalization: 4.0, movement: 32.0, transpose: 16.0}
dram_bandwidth_gb_s: 24.0
dram_mib: 8192.0
host: {clock_mhz: 1600.0, vector_bits: 128, macs_per_cycle: 4.0, efficiency: 0.8, bandwidth_gb_s: 5.0, cycles_per_element: 1.0,
  cycles_per_copied_element: 0.25}
provenance:
  array: 'published: sophgo/tpu-mlir, include/tpu_mlir/Backend/BM168x, for the channels; four pixels are assumed'
  depthwise: 'assumed: the lanes run it at half their width'
  dram_bandwidth_gb_s: 'published: sophgo/tpu-mlir, include/tpu_mlir/Backend/BM168x'
  dram_mib: 'assumed: a board with 8 GB'
  elements_per_cycle: 'assumed: a prior in proportion to the lanes'' published width, which `work_rates` corrects'
  host: 'assumed: one Cortex-A53 core'
  pooling: 'assumed: a prior, which `work_rates` corrects'
  precision_rates: 'assumed: chosen with the measurements in view'
