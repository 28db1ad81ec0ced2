family: ethos-u
compiled_by: vela-u55-u65
array:
  pixels: [2, 2]
  output_channels: 8
  reduction_steps:
  - {channels: 8, taps: 4, max_channels: 8}
  - {channels: 16, taps: 4}
  - {channels: 32}
  weights_per_cycle: 8.0
  outputs_per_cycle: 4.0
  transposed_convolution: zero-insertion
depthwise:
  pixels: [2, 2]
  channels: 8
pooling:
  pixels: [2, 2]
  channels: 8
elements_per_cycle: {elementwise: 1.3333, activation: 1.0, multiply: 2.6667, widening_multiply: 2.0, wide: 0.8889,
  movement: 8.0}
blocks:
  largest: [32, 64, 128]
  buffers_kib:
  - [24, 16]
  - [8, 32]
  elementwise: [32, 64, 8192]
  rereads_broadcasts: true
  transposes_by_dma: true
  sram: {burst_bytes: 32, read_latency_cycles: 32, write_latency_cycles: 32}
