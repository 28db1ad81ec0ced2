family: ethos-u
compiled_by: vela-u85
clock_mhz: 1000.0
array:
  pixels: [2, 2]
  reduction_steps:
  - {channels: 16, taps: 4}
  - {channels: 8, taps: 4, max_channels: 8}
  - {channels: 64, min_channels: 33, max_taps: 1}
  - {channels: 8, min_channels: 33, max_channels: 64, max_taps: 1}
depthwise: {channels: 16}
pooling: {channels: 16}
elements_per_cycle: {divide: 0.0303}
blocks:
  largest: [128, 128, 1024]
  pads_inputs: true
  transposed_run_bytes: 4
  double_buffers_windows: false
  sram: {burst_bytes: 64, read_latency_cycles: 32, write_latency_cycles: 32}
  off_chip: {burst_bytes: 128, read_latency_cycles: 500, write_latency_cycles: 250}
dram_mib: 2048.0
host: {clock_mhz: 1000.0}
provenance:
  blocks.streams: 'published: Vela 5.2.0, ethos_u85_performance.cpp, 80% of each channel''s read buffer'
  blocks.transposed_run_bytes: 'assumed: the median of what Vela 5.2.0 charged the transpositions of attention'
  dram_mib: 'assumed: a board with 2 GB; Vela''s system gives no size'
