evidence: measured
mean_error_percent: 5.4
median_error_percent: 3.4
worst_error_percent: 13.0
networks: 5
families: 4
low_factor: 0.926
high_factor: 1.08
typical_range: [0.871, 1.19]
work_scale: 0.05
work:
  convolution: {deviation: 0.3, max_share: 0.58}
  pointwise: {deviation: 0.37, max_share: 0.41}
  first-layer: {deviation: 0.66, max_share: 0.06}
  depthwise: {deviation: 0.53, max_share: 0.38}
  elementwise: {deviation: 0.96, max_share: 0.02}
  pooling: {deviation: 0.8, max_share: 0.42}
  weights: {deviation: 0.36, max_share: 0.43}
  activations: {deviation: 0.69, max_share: 0.02}
  spills: {deviation: 0.59, max_share: 0.29}
  layer-overhead: {deviation: 0.84, max_share: 0.35}
  inference-overhead: {deviation: 0.72, max_share: 0.2}
  host-elements: {deviation: 0.96, max_share: 0.46}
  handover: {deviation: 1.08, max_share: 0.02}
checked_on:
  precisions: [int8]
  macs: [568741376, 15470264320]
  weight_bytes: [4222057, 138357544]
  batch: [1, 1]
board: {clock_mhz: 300.0, sram_kib: 512.0, weight_cache_kib: 0.0, weight_buffer_kib: 512.0, dram_bandwidth_gb_s: 6.77,
  host.clock_mhz: 1333.0, host.bandwidth_gb_s: 3.0, dram_mib: 4096.0}
seal: hw-c1c36f86df42
