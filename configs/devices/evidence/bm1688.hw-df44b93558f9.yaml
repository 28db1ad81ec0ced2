evidence: measured
mean_error_percent: 20.7
median_error_percent: 11.3
worst_error_percent: 86.4
networks: 6
families: 4
low_factor: 0.763
high_factor: 1.41
typical_range: [0.601, 1.97]
work_scale: 1.8
work:
  convolution: {deviation: 0.41, max_share: 0.54}
  pointwise: {deviation: 0.49, max_share: 0.31}
  first-layer: {deviation: 0.79, max_share: 0.05}
  depthwise: {deviation: 0.9, max_share: 0.01}
  transposed: {deviation: 0.9, max_share: 0.01}
  matrix-product: {deviation: 0.69, max_share: 0.4}
  attention: {deviation: 1.11, max_share: 0.01}
  output-stage: {deviation: 0.87, max_share: 0.15}
  product-outputs: {deviation: 1.01, max_share: 0.09}
  table: {deviation: 0.78, max_share: 0.33}
  elementwise: {deviation: 0.99, max_share: 0.08}
  softmax: {deviation: 1.1, max_share: 0.07}
  normalization: {deviation: 1.12, max_share: 0.07}
  pooling: {deviation: 1.02, max_share: 0.01}
  nearest-resize: {deviation: 1.13, max_share: 0.01}
  transpose: {deviation: 1.32, max_share: 0.05}
  copy: {deviation: 1.03, max_share: 0.13}
  weights: {deviation: 0.4, max_share: 0.67}
  activations: {deviation: 0.82, max_share: 0.03}
  spills: {deviation: 0.89, max_share: 0.11}
  layer-overhead: {deviation: 0.89, max_share: 0.26}
  inference-overhead: {deviation: 0.73, max_share: 0.1}
checked_on:
  precisions: [int8, fp16]
  macs: [2979508224, 20043084800]
  weight_bytes: [7256692, 175869442]
  batch: [1, 1]
board: {clock_mhz: 900.0, sram_kib: 4096.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 24.0, host.clock_mhz: 1600.0,
  host.bandwidth_gb_s: 5.0, dram_mib: 8192.0}
seal: hw-df44b93558f9
