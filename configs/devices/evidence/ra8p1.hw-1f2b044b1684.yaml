evidence: measured
mean_error_percent: 22.0
median_error_percent: 23.9
worst_error_percent: 36.1
networks: 4
low_factor: 0.805
high_factor: 1.26
typical_range: [0.748, 1.42]
work_scale: 0.655
work:
  convolution: {deviation: 0.39, max_share: 0.63}
  pointwise: {deviation: 0.45, max_share: 0.14}
  first-layer: {deviation: 0.6, max_share: 0.25}
  depthwise: {deviation: 0.62, max_share: 0.36}
  elementwise: {deviation: 0.89, max_share: 0.2}
  pooling: {deviation: 0.92, max_share: 0.09}
  weights: {deviation: 0.28}
  activations: {deviation: 0.57, max_share: 0.29}
  layer-overhead: {deviation: 0.95, max_share: 0.01}
checked_on:
  precisions: [int8]
  macs: [264192, 12501632]
  weight_bytes: [28960, 254452]
  batch: [1, 1]
board: {clock_mhz: 500.0, sram_kib: 2048.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 8.0, dram_bandwidth_gb_s: 1.9,
  host.clock_mhz: 1000.0, host.bandwidth_gb_s: 2.0, dram_mib: 0.0, flash_mib: 64.0}
seal: hw-1f2b044b1684
