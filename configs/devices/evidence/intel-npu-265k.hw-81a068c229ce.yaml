evidence: measured
mean_error_percent: 17.3
median_error_percent: 20.8
worst_error_percent: 30.7
networks: 12
families: 6
low_factor: 0.904
high_factor: 1.12
typical_range: [0.766, 1.42]
work_scale: 0.45
work:
  convolution: {deviation: 0.54, max_share: 0.41}
  pointwise: {deviation: 0.65, max_share: 0.16}
  first-layer: {deviation: 0.85, max_share: 0.04}
  depthwise: {deviation: 0.94, max_share: 0.07}
  matrix-vector: {deviation: 0.95, max_share: 0.04}
  output-stage: {deviation: 0.9, max_share: 0.11}
  fused-add: {deviation: 1.03, max_share: 0.01}
  table: {deviation: 0.64, max_share: 0.54}
  elementwise: {deviation: 1.0, max_share: 0.07}
  broadcast: {deviation: 1.13, max_share: 0.02}
  softmax: {deviation: 1.12, max_share: 0.04}
  pooling: {deviation: 1.03, max_share: 0.01}
  nearest-resize: {deviation: 1.13, max_share: 0.01}
  copy: {deviation: 1.13, max_share: 0.02}
  conversion: {deviation: 1.06, max_share: 0.01}
  weights: {deviation: 0.5, max_share: 0.58}
  activations: {deviation: 0.83, max_share: 0.03}
  spills: {deviation: 0.9, max_share: 0.12}
  layer-overhead: {deviation: 0.67, max_share: 0.7}
  inference-overhead: {deviation: 0.68, max_share: 0.22}
checked_on:
  precisions: [int8, fp16]
  macs: [24188688, 97636224000]
  weight_bytes: [3193632, 266119968]
  batch: [1, 1]
board: {clock_mhz: 1600.0, sram_kib: 3872.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 40.0, host.clock_mhz: 4000.0,
  host.bandwidth_gb_s: 20.0, dram_mib: 16384.0}
seal: hw-81a068c229ce
