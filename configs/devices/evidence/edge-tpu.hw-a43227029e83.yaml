evidence: measured
mean_error_percent: 3.1
median_error_percent: 3.2
worst_error_percent: 4.8
networks: 5
families: 4
low_factor: 0.846
high_factor: 1.18
typical_range: [0.834, 1.21]
work_scale: 0.05
work:
  convolution: {deviation: 0.37, max_share: 0.38}
  pointwise: {deviation: 0.42, max_share: 0.36}
  first-layer: {deviation: 0.66, max_share: 0.05}
  depthwise: {deviation: 0.79, max_share: 0.05}
  matrix-vector: {deviation: 0.79, max_share: 0.01}
  elementwise: {deviation: 0.95, max_share: 0.01}
  pooling: {deviation: 0.95, max_share: 0.02}
  weights: {deviation: 0.25, max_share: 0.93}
  activations: {deviation: 0.54, max_share: 0.45}
  layer-overhead: {deviation: 0.92, max_share: 0.07}
  inference-overhead: {deviation: 0.71, max_share: 0.06}
checked_on:
  precisions: [int8]
  macs: [568741376, 19632062464]
  weight_bytes: [4257892, 143711328]
  batch: [1, 1]
board: {clock_mhz: 488.0, sram_kib: 8192.0, weight_cache_kib: 7168.0, dram_bandwidth_gb_s: 0.411, host.clock_mhz: 1500.0,
  host.bandwidth_gb_s: 3.0, dram_mib: 1024.0}
seal: hw-a43227029e83
