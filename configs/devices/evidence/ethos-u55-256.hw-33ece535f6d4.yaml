evidence: vendor-estimate
mean_error_percent: 1.8
median_error_percent: 1.7
worst_error_percent: 5.1
networks: 20
low_factor: 0.953
high_factor: 1.05
typical_range: [0.897, 1.15]
work_scale: 0.05
work:
  convolution: {deviation: 0.29, max_share: 0.71}
  pointwise: {deviation: 0.4, max_share: 0.16}
  first-layer: {deviation: 0.52, max_share: 0.28}
  depthwise: {deviation: 0.68, max_share: 0.18}
  transposed: {deviation: 0.73, max_share: 0.13}
  attention: {deviation: 0.72, max_share: 0.6}
  elementwise: {deviation: 0.63, max_share: 0.39}
  broadcast: {deviation: 1.04, max_share: 0.02}
  pooling: {deviation: 0.72, max_share: 0.18}
  nearest-resize: {deviation: 1.04, max_share: 0.01}
  copy: {deviation: 0.81, max_share: 0.22}
  weights: {deviation: 0.25, max_share: 0.8}
  activations: {deviation: 0.47, max_share: 0.67}
checked_on:
  precisions: [int8]
  macs: [13570304, 4089184256]
  weight_bytes: [56622, 22569466]
  batch: [1, 1]
board: {clock_mhz: 500.0, sram_kib: 2048.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 8.0, dram_bandwidth_gb_s: 0.5,
  host.clock_mhz: 500.0, host.bandwidth_gb_s: 2.0, dram_mib: 0.0, flash_mib: 128.0}
seal: hw-33ece535f6d4
