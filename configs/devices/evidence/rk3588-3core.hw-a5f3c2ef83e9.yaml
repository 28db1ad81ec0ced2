evidence: measured
mean_error_percent: 7.4
median_error_percent: 5.4
worst_error_percent: 24.9
networks: 12
families: 4
low_factor: 0.937
high_factor: 1.08
typical_range: [0.866, 1.21]
work_scale: 0.4
work:
  convolution: {deviation: 0.03, max_share: 0.55}
  pointwise: {deviation: 0.03, max_share: 0.47}
  first-layer: {deviation: 0.06, max_share: 0.81}
  depthwise: {deviation: 0.07, max_share: 0.22}
  grouped: {deviation: 0.07, max_share: 0.02}
  transposed: {deviation: 0.07, max_share: 0.05}
  matrix-product: {deviation: 0.42, max_share: 0.77}
  matrix-vector: {deviation: 0.92, max_share: 0.06}
  attention: {deviation: 1.14, max_share: 0.04}
  product-outputs: {deviation: 0.66, max_share: 0.62}
  table: {deviation: 0.69, max_share: 0.33}
  elementwise: {deviation: 1.02, max_share: 0.03}
  softmax: {deviation: 0.93, max_share: 0.57}
  normalization: {deviation: 1.13, max_share: 0.01}
  pooling: {deviation: 1.01, max_share: 0.04}
  nearest-resize: {deviation: 1.13, max_share: 0.01}
  copy: {deviation: 1.11, max_share: 0.04}
  conversion: {deviation: 1.05, max_share: 0.04}
  weights: {deviation: 0.26, max_share: 0.94}
  activations: {deviation: 0.52, max_share: 0.54}
  layer-overhead: {deviation: 0.94, max_share: 0.05}
  product-overhead: {deviation: 0.78, max_share: 0.57}
  inference-overhead: {deviation: 0.72, max_share: 0.04}
  host-elements: {deviation: 0.88, max_share: 0.78}
  handover: {deviation: 1.08, max_share: 0.01}
checked_on:
  precisions: [int8]
  macs: [140117760, 734974181376]
  weight_bytes: [163809600, 6248249344]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 384.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 33.8, host.clock_mhz: 2200.0,
  host.bandwidth_gb_s: 10.0, dram_mib: 8192.0}
seal: hw-a5f3c2ef83e9
