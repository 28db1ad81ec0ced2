evidence: measured
mean_error_percent: 18.2
median_error_percent: 17.3
worst_error_percent: 34.1
networks: 12
families: 3
low_factor: 0.922
high_factor: 1.1
typical_range: [0.78, 1.39]
work_scale: 0.468
work:
  convolution: {deviation: 0.43, max_share: 0.49}
  pointwise: {deviation: 0.48, max_share: 0.26}
  first-layer: {deviation: 0.78, max_share: 0.04}
  depthwise: {deviation: 0.89, max_share: 0.03}
  matrix-product: {deviation: 0.62, max_share: 0.57}
  matrix-vector: {deviation: 0.89, max_share: 0.01}
  attention: {deviation: 1.11, max_share: 0.04}
  output-stage: {deviation: 0.86, max_share: 0.12}
  product-outputs: {deviation: 1.01, max_share: 0.05}
  fused-add: {deviation: 1.03, max_share: 0.02}
  table: {deviation: 0.94, max_share: 0.12}
  elementwise: {deviation: 1.02, max_share: 0.04}
  broadcast: {deviation: 1.14, max_share: 0.01}
  softmax: {deviation: 1.1, max_share: 0.1}
  normalization: {deviation: 1.13, max_share: 0.03}
  pooling: {deviation: 1.02, max_share: 0.06}
  nearest-resize: {deviation: 1.13, max_share: 0.01}
  bilinear-resize: {deviation: 1.28, max_share: 0.19}
  transpose: {deviation: 1.35, max_share: 0.02}
  copy: {deviation: 1.11, max_share: 0.04}
  conversion: {deviation: 1.02, max_share: 0.05}
  weights: {deviation: 0.43, max_share: 0.83}
  activations: {deviation: 0.78, max_share: 0.05}
  spills: {deviation: 0.7, max_share: 0.27}
  sram: {deviation: 0.52, max_share: 0.54}
  layer-overhead: {deviation: 0.59, max_share: 0.8}
  inference-overhead: {deviation: 0.69, max_share: 0.11}
checked_on:
  precisions: [int8, w4a16, fp16]
  macs: [2740153600, 97636224000]
  weight_bytes: [2442170, 1910851584]
  batch: [1, 1]
board: {clock_mhz: 1020.0, sram_kib: 2048.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 32.0, dram_bandwidth_gb_s: 102.0,
  host.clock_mhz: 1700.0, host.bandwidth_gb_s: 10.0, dram_mib: 8192.0}
seal: hw-4cc96fb4f70d
