evidence: measured
mean_error_percent: 5.5
median_error_percent: 5.2
worst_error_percent: 9.5
networks: 12
families: 5
low_factor: 0.926
high_factor: 1.08
typical_range: [0.868, 1.2]
work_scale: 0.05
work:
  convolution: {deviation: 0.31, max_share: 0.58}
  pointwise: {deviation: 0.35, max_share: 0.41}
  first-layer: {deviation: 0.65, max_share: 0.06}
  depthwise: {deviation: 0.57, max_share: 0.38}
  elementwise: {deviation: 0.95, max_share: 0.02}
  pooling: {deviation: 0.8, max_share: 0.42}
  weights: {deviation: 0.36, max_share: 0.43}
  activations: {deviation: 0.68, max_share: 0.02}
  spills: {deviation: 0.56, max_share: 0.29}
  layer-overhead: {deviation: 0.7, max_share: 0.35}
  inference-overhead: {deviation: 0.66, max_share: 0.2}
  host-elements: {deviation: 0.85, max_share: 0.46}
  handover: {deviation: 1.06, max_share: 0.02}
checked_on:
  precisions: [int8]
  macs: [13570304, 15470264320]
  weight_bytes: [467593, 138357544]
  batch: [1, 1]
board: {clock_mhz: 300.0, sram_kib: 512.0, weight_cache_kib: 0.0, weight_buffer_kib: 512.0, dram_bandwidth_gb_s: 5.7,
  host.clock_mhz: 1333.0, host.bandwidth_gb_s: 3.0, dram_mib: 4096.0}
seal: hw-a72057703f70
