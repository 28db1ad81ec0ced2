evidence: measured
mean_error_percent: 17.6
median_error_percent: 15.5
worst_error_percent: 49.5
networks: 22
families: 8
low_factor: 0.937
high_factor: 1.08
typical_range: [0.857, 1.23]
work_scale: 0.4
work:
  convolution: {deviation: 0.03, max_share: 0.55}
  pointwise: {deviation: 0.03, max_share: 0.47}
  first-layer: {deviation: 0.06, max_share: 0.81}
  depthwise: {deviation: 0.07, max_share: 0.22}
  grouped: {deviation: 0.07, max_share: 0.02}
  transposed: {deviation: 0.07, max_share: 0.05}
  matrix-product: {deviation: 0.72, max_share: 0.77}
  matrix-vector: {deviation: 0.99, max_share: 0.06}
  attention: {deviation: 1.2, max_share: 0.04}
  product-outputs: {deviation: 0.82, max_share: 0.62}
  table: {deviation: 0.66, max_share: 0.33}
  elementwise: {deviation: 1.01, max_share: 0.03}
  softmax: {deviation: 0.86, max_share: 0.57}
  normalization: {deviation: 1.13, max_share: 0.01}
  pooling: {deviation: 1.01, max_share: 0.04}
  nearest-resize: {deviation: 1.13, max_share: 0.01}
  copy: {deviation: 1.11, max_share: 0.04}
  conversion: {deviation: 1.04, max_share: 0.04}
  weights: {deviation: 0.45, max_share: 0.94}
  activations: {deviation: 0.51, max_share: 0.54}
  layer-overhead: {deviation: 0.96, max_share: 0.05}
  product-overhead: {deviation: 0.94, max_share: 0.57}
  inference-overhead: {deviation: 0.74, max_share: 0.04}
  host-elements: {deviation: 0.71, max_share: 0.78}
  handover: {deviation: 1.07, max_share: 0.01}
checked_on:
  precisions: [int8, fp16]
  macs: [300775552, 157463106560]
  weight_bytes: [2004532, 188976256]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 384.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 8.4, host.clock_mhz: 2000.0,
  host.bandwidth_gb_s: 3.0, dram_mib: 4096.0}
seal: hw-f58eb37315b4
