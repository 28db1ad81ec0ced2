evidence: measured
mean_error_percent: 17.9
median_error_percent: 19.5
worst_error_percent: 35.9
networks: 12
families: 8
low_factor: 0.82
high_factor: 1.3
typical_range: [0.719, 1.56]
work_scale: 1.48
work:
  convolution: {deviation: 0.31, max_share: 0.9}
  pointwise: {deviation: 0.27, max_share: 0.84}
  first-layer: {deviation: 0.74, max_share: 0.12}
  depthwise: {deviation: 0.8, max_share: 0.15}
  grouped: {deviation: 0.67, max_share: 0.46}
  matrix-vector: {deviation: 0.87, max_share: 0.06}
  attention: {deviation: 1.1, max_share: 0.01}
  output-stage: {deviation: 0.93, max_share: 0.06}
  gathering: {deviation: 1.02, max_share: 0.06}
  fused-add: {deviation: 1.04, max_share: 0.01}
  table: {deviation: 0.8, max_share: 0.22}
  broadcast: {deviation: 1.14, max_share: 0.01}
  normalization: {deviation: 1.15, max_share: 0.02}
  pooling: {deviation: 0.99, max_share: 0.07}
  copy: {deviation: 1.15, max_share: 0.01}
  weights: {deviation: 0.62, max_share: 0.59}
  spills: {deviation: 0.78, max_share: 0.42}
  sram: {deviation: 0.69, max_share: 0.39}
  layer-overhead: {deviation: 0.93, max_share: 0.11}
checked_on:
  precisions: [int8, fp16]
  macs: [300775552, 15470264320]
  weight_bytes: [1231552, 276688256]
  batch: [1, 1]
board: {clock_mhz: 2400.0, sram_kib: 2048.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 8.0, dram_bandwidth_gb_s: 17.0,
  host.clock_mhz: 1200.0, host.bandwidth_gb_s: 3.0, dram_mib: 8192.0}
seal: hw-3ff9f2953033
