clock_mhz: 1000
cores: 2
on_one_core: [softmax, convolution-table]
precision_rates: {w8a16: 0.5, w4a16: 0.5, fp16: 0.25}
vector_precision_rates: {w8a16: 0.25, fp16: 0.125}
array:
  dataflow: channel-parallel
  pixels: [2, 2]
  other_pixels: [[1, 1], [2, 4]]
  input_channels: 16
  output_channels: 16
  reduction_steps:
  - {channels: 4, taps: 4, max_channels: 4}
  - {channels: 8, taps: 2, min_channels: 5, max_taps: 9}
  - {channels: 16}
  weights_per_cycle: 8
  inputs_per_cycle: 32
  outputs_per_cycle: 4
  matmul_outputs_per_cycle: 0.5
  matmul_efficiency: 0.5
  activation_product_efficiency: 0.01
  packs_groups: true
  transposed_convolution: zero-insertion
depthwise: {pixels: [1, 2], channels: 8, taps: 2, min_taps: 12, cycles_per_tap: 1.5}
pooling: {pixels: [2, 1], channels: 4, taps: 3, min_taps: 4, cycles_per_tap: 2}
elements_per_cycle: {elementwise: 16, softmax: 1, movement: 8, broadcast: 2, fused: 3, interpolation: 1.5, table: 4}
sram_kib: 40
io_on_chip: true
in_place: true
reorders: true
cascades: true
cascade_ends_off_chip: true
weight_reserve_kib: 4
dram_bandwidth_gb_s: 4
softmax_overhead_cycles: 200
matmul_overhead_cycles: 50
operators: [convolution, matmul, recurrent, pooling, activation, elementwise, normalization, softmax, reduction,
  resize, movement]
fusion: [activation, scale, add, depthwise-pointwise, silu, rsqrt, pad, unshared-concat, slice]
layouts: [NC1HWC0, NC1HWC2, NHWC]
mixes_layouts: true
unblocked_io: true
accuracy: {evidence: unvalidated}
calibration:
  array.outputs_per_cycle: {start: 4, low: 1, high: 16}
  array.matmul_outputs_per_cycle: {start: 0.5, low: 0.1, high: 16}
  array.matmul_efficiency: {start: 0.5, low: 0.05, high: 1}
  array.activation_product_efficiency: {start: 0.01, low: 0.002, high: 1}
  depthwise.cycles_per_tap: {start: 1.5, low: 1, high: 8}
  pooling.cycles_per_tap: {start: 2, low: 1, high: 8}
  elements_per_cycle.elementwise: {start: 16, low: 1, high: 64}
  elements_per_cycle.broadcast: {start: 2, low: 0.1, high: 16}
  elements_per_cycle.table: {start: 4, low: 0.1, high: 16}
  elements_per_cycle.softmax: {start: 1, low: 0.1, high: 16}
  elements_per_cycle.movement: {start: 8, low: 0.1, high: 64}
  elements_per_cycle.interpolation: {start: 1.5, low: 0.1, high: 16}
