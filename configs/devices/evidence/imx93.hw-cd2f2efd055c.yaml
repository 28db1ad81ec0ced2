evidence: measured
mean_error_percent: 10.6
median_error_percent: 10.6
worst_error_percent: 10.6
networks: 1
families: 1
low_factor: 0.607
high_factor: 1.65
typical_range: [0.579, 1.79]
work_scale: 0.05
work:
  pointwise: {deviation: 0.36, max_share: 0.55}
  depthwise: {deviation: 0.75, max_share: 0.12}
  pooling: {deviation: 0.96, max_share: 0.01}
  weights: {deviation: 0.51, max_share: 0.06}
  activations: {deviation: 0.65, max_share: 0.25}
checked_on:
  precisions: [int8]
  macs: [568741376, 568741376]
  weight_bytes: [3903557, 3903557]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 384.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 16.0, dram_bandwidth_gb_s: 3.75,
  host.clock_mhz: 1700.0, host.bandwidth_gb_s: 3.0, dram_mib: 2048.0}
seal: hw-cd2f2efd055c
