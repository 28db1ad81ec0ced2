evidence: measured
mean_error_percent: 16.6
median_error_percent: 13.5
worst_error_percent: 81.9
networks: 23
families: 5
low_factor: 0.879
high_factor: 1.18
typical_range: [0.802, 1.34]
work_scale: 0.882
work:
  convolution: {deviation: 0.27, max_share: 0.77}
  pointwise: {deviation: 0.42, max_share: 0.26}
  first-layer: {deviation: 0.66, max_share: 0.08}
  depthwise: {deviation: 0.56, max_share: 0.49}
  transposed: {deviation: 0.79, max_share: 0.01}
  matrix-vector: {deviation: 0.78, max_share: 0.04}
  output-stage: {deviation: 0.65, max_share: 0.24}
  fused-add: {deviation: 0.9, max_share: 0.05}
  table: {deviation: 0.62, max_share: 0.3}
  broadcast: {deviation: 0.91, max_share: 0.16}
  thin: {deviation: 0.88, max_share: 0.1}
  pooling: {deviation: 0.8, max_share: 0.28}
  nearest-resize: {deviation: 1.02, max_share: 0.04}
  copy: {deviation: 0.82, max_share: 0.21}
  conversion: {deviation: 0.99, max_share: 0.07}
  weights: {deviation: 0.43, max_share: 0.19}
  activations: {deviation: 0.47, max_share: 0.45}
  spills: {deviation: 0.79, max_share: 0.05}
  layer-overhead: {deviation: 0.83, max_share: 0.28}
checked_on:
  precisions: [int8]
  macs: [300775552, 82573721600]
  weight_bytes: [1247334, 60347232]
  batch: [1, 1]
  throughput_only: true
board: {clock_mhz: 800.0, sram_kib: 4096.0, weight_cache_kib: 24576.0, dram_bandwidth_gb_s: 17.0, host.link_gb_s: 3.9,
  host.clock_mhz: 4000.0, host.bandwidth_gb_s: 20.0, dram_mib: 1024.0}
seal: hw-c34484b29679
