evidence: measured
mean_error_percent: 16.2
median_error_percent: 11.0
worst_error_percent: 56.0
networks: 9
families: 5
low_factor: 0.904
high_factor: 1.12
typical_range: [0.787, 1.37]
work_scale: 0.45
work:
  convolution: {deviation: 0.4, max_share: 0.41}
  pointwise: {deviation: 0.61, max_share: 0.16}
  first-layer: {deviation: 0.82, max_share: 0.04}
  depthwise: {deviation: 0.91, max_share: 0.07}
  matrix-vector: {deviation: 0.92, max_share: 0.04}
  output-stage: {deviation: 0.92, max_share: 0.11}
  fused-add: {deviation: 1.05, max_share: 0.01}
  table: {deviation: 0.77, max_share: 0.54}
  elementwise: {deviation: 1.03, max_share: 0.07}
  broadcast: {deviation: 1.15, max_share: 0.02}
  softmax: {deviation: 1.15, max_share: 0.04}
  pooling: {deviation: 1.05, max_share: 0.01}
  nearest-resize: {deviation: 1.15, max_share: 0.01}
  copy: {deviation: 1.15, max_share: 0.02}
  conversion: {deviation: 1.07, max_share: 0.01}
  weights: {deviation: 0.43, max_share: 0.58}
  activations: {deviation: 0.82, max_share: 0.03}
  spills: {deviation: 0.89, max_share: 0.12}
  layer-overhead: {deviation: 0.6, max_share: 0.7}
  inference-overhead: {deviation: 0.66, max_share: 0.22}
checked_on:
  precisions: [fp16]
  macs: [24188688, 11308466176]
  weight_bytes: [3193632, 266119968]
  batch: [1, 1]
board: {clock_mhz: 1160.0, sram_kib: 3872.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 40.0, host.clock_mhz: 4000.0,
  host.bandwidth_gb_s: 20.0, dram_mib: 16384.0}
seal: hw-55fe3db82dba
