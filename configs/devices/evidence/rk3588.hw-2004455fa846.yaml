evidence: measured
mean_error_percent: 15.0
median_error_percent: 9.0
worst_error_percent: 53.5
networks: 24
families: 7
low_factor: 0.915
high_factor: 1.09
typical_range: [0.84, 1.19]
work_scale: 0.768
work:
  convolution: {deviation: 0.1, max_share: 0.55}
  pointwise: {deviation: 0.1, max_share: 0.49}
  first-layer: {deviation: 0.11, max_share: 0.81}
  depthwise: {deviation: 0.14, max_share: 0.23}
  grouped: {deviation: 0.14, max_share: 0.01}
  transposed: {deviation: 0.14, max_share: 0.05}
  matrix-product: {deviation: 0.62, max_share: 0.78}
  matrix-vector: {deviation: 0.93, max_share: 0.06}
  attention: {deviation: 1.15, max_share: 0.04}
  product-outputs: {deviation: 0.82, max_share: 0.61}
  table: {deviation: 0.65, max_share: 0.34}
  elementwise: {deviation: 1.01, max_share: 0.02}
  softmax: {deviation: 0.81, max_share: 0.55}
  normalization: {deviation: 1.12, max_share: 0.01}
  pooling: {deviation: 0.99, max_share: 0.04}
  nearest-resize: {deviation: 1.11, max_share: 0.01}
  copy: {deviation: 1.09, max_share: 0.04}
  conversion: {deviation: 0.97, max_share: 0.07}
  weights: {deviation: 0.48, max_share: 0.94}
  activations: {deviation: 0.58, max_share: 0.52}
  layer-overhead: {deviation: 0.95, max_share: 0.05}
  product-overhead: {deviation: 0.93, max_share: 0.57}
  inference-overhead: {deviation: 0.73, max_share: 0.04}
  host-elements: {deviation: 0.87, max_share: 0.8}
  handover: {deviation: 1.07, max_share: 0.01}
checked_on:
  precisions: [int8, fp16]
  macs: [2740153600, 157463106560]
  weight_bytes: [2004532, 188976256]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 384.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 33.8, host.clock_mhz: 2200.0,
  host.bandwidth_gb_s: 10.0, dram_mib: 8192.0}
seal: hw-2004455fa846
