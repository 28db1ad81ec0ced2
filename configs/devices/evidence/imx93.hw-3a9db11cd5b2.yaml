evidence: measured
mean_error_percent: 26.1
median_error_percent: 32.0
worst_error_percent: 43.1
networks: 7
families: 4
low_factor: 0.808
high_factor: 1.3
typical_range: [0.675, 1.68]
work_scale: 1.36
work:
  convolution: {deviation: 0.41, max_share: 0.61}
  pointwise: {deviation: 0.36, max_share: 0.53}
  first-layer: {deviation: 0.68, max_share: 0.04}
  depthwise: {deviation: 0.75, max_share: 0.12}
  matrix-product: {deviation: 0.67, max_share: 0.04}
  attention: {deviation: 0.88, max_share: 0.4}
  elementwise: {deviation: 0.87, max_share: 0.16}
  broadcast: {deviation: 1.05, max_share: 0.04}
  softmax: {deviation: 1.06, max_share: 0.01}
  normalization: {deviation: 1.05, max_share: 0.04}
  pooling: {deviation: 0.88, max_share: 0.16}
  weights: {deviation: 0.47, max_share: 0.19}
  activations: {deviation: 0.54, max_share: 0.57}
  host-elements: {deviation: 1.19, max_share: 0.02}
checked_on:
  precisions: [int8]
  macs: [56510400, 8387821568]
  weight_bytes: [2389445, 23175284]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 384.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 16.0, dram_bandwidth_gb_s: 3.75,
  host.clock_mhz: 1700.0, host.bandwidth_gb_s: 3.0, dram_mib: 2048.0}
seal: hw-3a9db11cd5b2
