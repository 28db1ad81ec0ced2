evidence: measured
mean_error_percent: 19.2
median_error_percent: 19.9
worst_error_percent: 44.4
networks: 12
families: 8
low_factor: 0.811
high_factor: 1.32
typical_range: [0.712, 1.58]
work_scale: 1.57
work:
  convolution: {deviation: 0.31, max_share: 0.85}
  pointwise: {deviation: 0.27, max_share: 0.81}
  first-layer: {deviation: 0.72, max_share: 0.11}
  depthwise: {deviation: 0.8, max_share: 0.12}
  grouped: {deviation: 0.68, max_share: 0.34}
  matrix-vector: {deviation: 0.86, max_share: 0.05}
  attention: {deviation: 1.09, max_share: 0.01}
  output-stage: {deviation: 0.91, max_share: 0.07}
  gathering: {deviation: 1.0, max_share: 0.07}
  fused-add: {deviation: 1.04, max_share: 0.01}
  table: {deviation: 0.82, max_share: 0.2}
  broadcast: {deviation: 1.14, max_share: 0.01}
  normalization: {deviation: 1.14, max_share: 0.02}
  pooling: {deviation: 0.98, max_share: 0.07}
  copy: {deviation: 1.14, max_share: 0.01}
  weights: {deviation: 0.43, max_share: 0.66}
  spills: {deviation: 0.63, max_share: 0.48}
  sram: {deviation: 0.52, max_share: 0.42}
  layer-overhead: {deviation: 0.87, max_share: 0.12}
  inference-overhead: {deviation: 0.73, max_share: 0.01}
checked_on:
  precisions: [int8, fp16]
  macs: [300775552, 15470264320]
  weight_bytes: [1231552, 276688256]
  batch: [1, 1]
board: {clock_mhz: 2400.0, sram_kib: 2048.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 8.0, dram_bandwidth_gb_s: 17.0,
  host.clock_mhz: 1200.0, host.bandwidth_gb_s: 3.0, dram_mib: 8192.0}
seal: hw-0e714d69299c
