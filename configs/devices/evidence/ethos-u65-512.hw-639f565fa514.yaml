evidence: vendor-estimate
mean_error_percent: 2.2
median_error_percent: 1.2
worst_error_percent: 8.3
networks: 20
low_factor: 0.953
high_factor: 1.05
typical_range: [0.888, 1.17]
work_scale: 0.05
work:
  convolution: {deviation: 0.3, max_share: 0.55}
  pointwise: {deviation: 0.33, max_share: 0.39}
  depthwise: {deviation: 0.71, max_share: 0.12}
  transposed: {deviation: 0.74, max_share: 0.1}
  matrix-product: {deviation: 0.66, max_share: 0.03}
  attention: {deviation: 0.68, max_share: 0.84}
  elementwise: {deviation: 0.66, max_share: 0.3}
  broadcast: {deviation: 1.05, max_share: 0.02}
  pooling: {deviation: 0.83, max_share: 0.13}
  nearest-resize: {deviation: 1.05, max_share: 0.01}
  copy: {deviation: 0.97, max_share: 0.12}
  weights: {deviation: 0.3, max_share: 0.5}
  activations: {deviation: 0.41, max_share: 0.8}
checked_on:
  precisions: [int8]
  macs: [13570304, 4089184256]
  weight_bytes: [56622, 22569466]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 2048.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 16.0, dram_bandwidth_gb_s: 3.75,
  host.clock_mhz: 1000.0, host.bandwidth_gb_s: 2.0, dram_mib: 2048.0}
seal: hw-639f565fa514
