evidence: vendor-estimate
mean_error_percent: 4.7
median_error_percent: 1.6
worst_error_percent: 36.4
networks: 20
low_factor: 0.953
high_factor: 1.05
typical_range: [0.88, 1.18]
work_scale: 0.05
work:
  convolution: {deviation: 0.28, max_share: 0.63}
  pointwise: {deviation: 0.29, max_share: 0.56}
  first-layer: {deviation: 0.54, max_share: 0.34}
  depthwise: {deviation: 0.66, max_share: 0.19}
  transposed: {deviation: 0.74, max_share: 0.12}
  matrix-product: {deviation: 0.67, max_share: 0.05}
  attention: {deviation: 0.67, max_share: 0.78}
  elementwise: {deviation: 0.64, max_share: 0.4}
  broadcast: {deviation: 1.03, max_share: 0.03}
  softmax: {deviation: 1.04, max_share: 0.09}
  normalization: {deviation: 1.04, max_share: 0.1}
  pooling: {deviation: 0.75, max_share: 0.19}
  nearest-resize: {deviation: 1.05, max_share: 0.01}
  copy: {deviation: 0.89, max_share: 0.17}
  conversion: {deviation: 1.05, max_share: 0.01}
  weights: {deviation: 0.35, max_share: 0.41}
  activations: {deviation: 0.42, max_share: 0.83}
checked_on:
  precisions: [int8]
  macs: [13570304, 4089184256]
  weight_bytes: [56622, 22569466]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 2048.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 16.0, dram_bandwidth_gb_s: 3.75,
  host.clock_mhz: 1000.0, host.bandwidth_gb_s: 2.0, dram_mib: 2048.0}
seal: hw-8b25dc4e9fa7
