name: ethos-u85-512
description: Like an Arm Ethos-U85 with 512 MACs; DRAM, with SRAM as its cache
family: ethos-u85
array:
  output_channels: 16
  other_pixels:
  - [1, 4]
  weights_per_cycle: 16.0
  outputs_per_cycle: 8.0
depthwise:
  pixels: [2, 2]
pooling:
  pixels: [2, 2]
elements_per_cycle: {elementwise: 8.0, wide: 4.0}
blocks:
  buffers_kib:
  - [16, 32]
  elementwise: [1, 128, 4096]
  sram: {read_bytes_in_flight: 655.4, write_bytes_in_flight: 655.4}
  off_chip: {read_bytes_in_flight: 5243, write_bytes_in_flight: 2621}
  streams: {activations: 1638, weights: 3277, scales: 204.8}
sram_bytes_per_cycle: 32.0
dram_bandwidth_gb_s: 12.0
accuracy:
  evidence: vendor-estimate
  mean_error_percent: 3.7
  median_error_percent: 2.5
  worst_error_percent: 26.7
  networks: 20
  low_factor: 0.935
  high_factor: 1.06
  classes:
  - features: []
    low_factor: 0.932
    high_factor: 1.06
    networks: 18
    max_host_share: 0.0
  - features: [attention, transformer]
    low_factor: 0.557
    high_factor: 1.84
    networks: 2
    max_host_share: 0.0
  checked_on:
    precisions: [int8]
    features: [convolution, depthwise, gating, concat, resize, attention, transformer, activations-off-chip]
    max_host_share: 0.0
    macs: [13570304, 4089184256]
    weight_bytes: [59839, 23232191]
    batch: [1, 1]
  seal: hw-012eaad6c121
provenance:
  clock_mhz: 'published: Vela 5.2.0, Arm/vela.ini, Ethos_U85_SYS_DRAM_Mid'
