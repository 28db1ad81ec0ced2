class: microcontroller
vendor: Arm
timing: blocks
precision_rates: {int16: 0.5}
efficiency: 0.982
array: {dataflow: channel-parallel, input_channels: 8}
depthwise: {taps: 4}
pooling: {min_taps: 4, cycles_per_tap: 4.0}
sram_kib: 2048.0
weight_coding_overhead_bits: 0.0192
weight_spread: mixture
weight_padding_bits: 1.4
channel_parameter_bytes: 10.0
layer_overhead_cycles: 1.51
layouts: [NHCWB16, NHWC]
mixes_layouts: true
host:
  macs_per_cycle: 1.0
  cycles_per_element: 8.0
  bandwidth_gb_s: 2.0
  handover_us: 10.0
  layouts: [NHWC]
calibration:
  layer_overhead_cycles: {start: 20.0, low: 1.0, high: 5000.0}
  efficiency: {start: 1.0, low: 0.1, high: 1.0}
  weight_coding_overhead_bits: {start: 0.2, low: 0.01, high: 3.0}
provenance:
  array: 'published: Vela 5.2.0, the architecture and performance files of its compiler, Regor'
  blocks: 'published: Vela 5.2.0, Regor''s choice of blocks, and Arm/vela.ini'
  blocks.elementwise: 'assumed: the size of the blocks that Vela 5.2.0 was seen to choose'
  channel_parameter_bytes: 'published: Vela 5.2.0, npu_performance.py, bias and scale'
  clock_mhz: 'published: Vela 5.2.0, Arm/vela.ini'
  depthwise: 'published: Vela 5.2.0, Regor''s performance files'
  device: 'assumed: the default'
  dram_bandwidth_gb_s: 'published: Vela 5.2.0, Arm/vela.ini'
  efficiency: 'fitted: to the tiny networks in latencies.csv, on all six devices at once'
  elements_per_cycle: 'published: Vela 5.2.0, Regor''s cycles for each output element'
  host: 'assumed: a Cortex-M55 on the NPU''s clock'
  io_on_chip: 'published: Vela 5.2.0, Arm/vela.ini, the memory mode'
  layer_overhead_cycles: 'fitted: to the tiny networks in latencies.csv, on all six devices at once'
  layouts: 'published: Vela 5.2.0, npu_performance.py'
  mixes_layouts: 'published: Vela 5.2.0, npu_performance.py'
  pooling: 'published: Vela 5.2.0, Regor''s performance files'
  precision: 'published: Vela 5.2.0, SUPPORTED_OPS.md'
  precision_rates: 'published: Vela 5.2.0, npu_performance.py, for 16-bit activations; Vela itself takes only 8-bit weights'
  sram_bytes_per_cycle: 'published: Vela 5.2.0, Arm/vela.ini'
  sram_kib: 'assumed: the system''s designer chooses it'
  weight_coding_overhead_bits: 'fitted: to the tiny networks in latencies.csv, on all six devices at once'
  weight_padding_bits: 'assumed: the size of first layers that Vela 5.2.0 coded, less that of their own weights'
  weight_spread: 'assumed: nearer than laplace to what Vela 5.2.0 made of trained and of Gaussian weights'
