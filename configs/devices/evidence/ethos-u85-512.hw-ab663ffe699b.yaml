evidence: vendor-estimate
mean_error_percent: 3.7
median_error_percent: 2.5
worst_error_percent: 26.7
networks: 20
low_factor: 0.953
high_factor: 1.05
typical_range: [0.9, 1.15]
work_scale: 0.05
work:
  convolution: {deviation: 0.25, max_share: 0.81}
  pointwise: {deviation: 0.37, max_share: 0.26}
  first-layer: {deviation: 0.65, max_share: 0.11}
  depthwise: {deviation: 0.69, max_share: 0.19}
  transposed: {deviation: 0.75, max_share: 0.12}
  attention: {deviation: 1.03, max_share: 0.04}
  elementwise: {deviation: 0.73, max_share: 0.25}
  broadcast: {deviation: 1.05, max_share: 0.02}
  normalization: {deviation: 0.81, max_share: 0.3}
  pooling: {deviation: 0.75, max_share: 0.16}
  nearest-resize: {deviation: 1.05, max_share: 0.01}
  bilinear-resize: {deviation: 1.27, max_share: 0.06}
  copy: {deviation: 0.9, max_share: 0.14}
  weights: {deviation: 0.27, max_share: 0.67}
  activations: {deviation: 0.41, max_share: 0.69}
  layer-overhead: {deviation: 0.96, max_share: 0.02}
checked_on:
  precisions: [int8]
  macs: [13570304, 4089184256]
  weight_bytes: [59839, 23232506]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 2048.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 32.0, dram_bandwidth_gb_s: 12.0,
  host.clock_mhz: 1000.0, host.bandwidth_gb_s: 2.0, dram_mib: 2048.0}
seal: hw-ab663ffe699b
