evidence: vendor-estimate
mean_error_percent: 3.2
median_error_percent: 3.3
worst_error_percent: 8.5
networks: 20
low_factor: 0.953
high_factor: 1.05
typical_range: [0.91, 1.13]
work_scale: 0.05
work:
  convolution: {deviation: 0.27, max_share: 0.47}
  pointwise: {deviation: 0.44, max_share: 0.05}
  first-layer: {deviation: 0.64, max_share: 0.09}
  depthwise: {deviation: 0.77, max_share: 0.1}
  transposed: {deviation: 0.76, max_share: 0.1}
  elementwise: {deviation: 0.89, max_share: 0.1}
  broadcast: {deviation: 1.05, max_share: 0.01}
  normalization: {deviation: 0.83, max_share: 0.2}
  pooling: {deviation: 0.78, max_share: 0.13}
  nearest-resize: {deviation: 1.05, max_share: 0.01}
  bilinear-resize: {deviation: 1.27, max_share: 0.06}
  copy: {deviation: 1.04, max_share: 0.06}
  weights: {deviation: 0.24, max_share: 0.78}
  activations: {deviation: 0.4, max_share: 0.7}
  sram: {deviation: 0.66, max_share: 0.01}
  layer-overhead: {deviation: 0.95, max_share: 0.02}
checked_on:
  precisions: [int8]
  macs: [13570304, 4089184256]
  weight_bytes: [63957, 23238240]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 2048.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 64.0, dram_bandwidth_gb_s: 24.0,
  host.clock_mhz: 1000.0, host.bandwidth_gb_s: 2.0, dram_mib: 2048.0}
seal: hw-ed645ad17c8e
