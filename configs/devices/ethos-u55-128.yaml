name: ethos-u55-128
description: Like an Arm Ethos-U55 with 128 MACs; feature maps in SRAM, weights in flash
family: ethos-u55
array:
  pixels: [1, 2]
  outputs_per_cycle: 2.0
depthwise:
  pixels: [1, 2]
pooling:
  pixels: [1, 2]
elements_per_cycle: {elementwise: 0.6667, multiply: 1.3333, widening_multiply: 1.3333, wide: 0.8, movement: 4.0}
blocks:
  buffers_kib:
  - [12, 8]
  - [4, 16]
  elementwise: [32, 64, 4096]
accuracy:
  evidence: vendor-estimate
  mean_error_percent: 2.7
  median_error_percent: 1.5
  worst_error_percent: 21.1
  networks: 20
  low_factor: 0.944
  high_factor: 1.06
  classes:
  - features: []
    low_factor: 0.947
    high_factor: 1.06
    networks: 18
    max_host_share: 0.0
  - features: [attention, transformer]
    low_factor: 0.698
    high_factor: 1.37
    networks: 2
    max_host_share: 0.0
  checked_on:
    precisions: [int8]
    features: [convolution, depthwise, gating, concat, resize, attention, transformer]
    max_host_share: 0.0
    macs: [13570304, 4089184256]
    weight_bytes: [56622, 22569149]
    batch: [1, 1]
  seal: hw-cd1297ebe63f
