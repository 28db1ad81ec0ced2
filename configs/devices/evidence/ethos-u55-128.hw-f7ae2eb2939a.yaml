evidence: vendor-estimate
mean_error_percent: 2.7
median_error_percent: 1.5
worst_error_percent: 21.1
networks: 20
low_factor: 0.953
high_factor: 1.05
typical_range: [0.896, 1.15]
work_scale: 0.05
work:
  convolution: {deviation: 0.27, max_share: 0.72}
  pointwise: {deviation: 0.3, max_share: 0.48}
  first-layer: {deviation: 0.56, max_share: 0.21}
  depthwise: {deviation: 0.58, max_share: 0.29}
  transposed: {deviation: 0.74, max_share: 0.13}
  matrix-product: {deviation: 0.66, max_share: 0.07}
  attention: {deviation: 0.73, max_share: 0.63}
  elementwise: {deviation: 0.62, max_share: 0.49}
  broadcast: {deviation: 1.03, max_share: 0.03}
  pooling: {deviation: 0.75, max_share: 0.2}
  nearest-resize: {deviation: 1.04, max_share: 0.02}
  copy: {deviation: 0.81, max_share: 0.24}
  weights: {deviation: 0.25, max_share: 0.84}
  activations: {deviation: 0.54, max_share: 0.43}
checked_on:
  precisions: [int8]
  macs: [13570304, 4089184256]
  weight_bytes: [56622, 22569466]
  batch: [1, 1]
board: {clock_mhz: 500.0, sram_kib: 2048.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 8.0, dram_bandwidth_gb_s: 0.5,
  host.clock_mhz: 500.0, host.bandwidth_gb_s: 2.0, dram_mib: 0.0, flash_mib: 128.0}
seal: hw-f7ae2eb2939a
