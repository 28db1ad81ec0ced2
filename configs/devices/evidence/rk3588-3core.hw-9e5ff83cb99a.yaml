evidence: measured
mean_error_percent: 7.0
median_error_percent: 6.0
worst_error_percent: 26.7
networks: 12
families: 4
low_factor: 0.921
high_factor: 1.09
typical_range: [0.788, 1.27]
work_scale: 0.768
work:
  convolution: {deviation: 0.09, max_share: 0.55}
  pointwise: {deviation: 0.1, max_share: 0.49}
  first-layer: {deviation: 0.12, max_share: 0.81}
  depthwise: {deviation: 0.14, max_share: 0.23}
  grouped: {deviation: 0.14, max_share: 0.01}
  transposed: {deviation: 0.14, max_share: 0.05}
  matrix-product: {deviation: 0.42, max_share: 0.78}
  matrix-vector: {deviation: 0.92, max_share: 0.06}
  attention: {deviation: 1.13, max_share: 0.04}
  product-outputs: {deviation: 0.67, max_share: 0.61}
  table: {deviation: 0.7, max_share: 0.34}
  elementwise: {deviation: 1.02, max_share: 0.02}
  softmax: {deviation: 0.92, max_share: 0.55}
  normalization: {deviation: 1.13, max_share: 0.01}
  pooling: {deviation: 1.0, max_share: 0.04}
  nearest-resize: {deviation: 1.13, max_share: 0.01}
  copy: {deviation: 1.11, max_share: 0.04}
  conversion: {deviation: 1.02, max_share: 0.07}
  weights: {deviation: 0.26, max_share: 0.94}
  activations: {deviation: 0.53, max_share: 0.52}
  layer-overhead: {deviation: 0.94, max_share: 0.05}
  product-overhead: {deviation: 0.78, max_share: 0.57}
  inference-overhead: {deviation: 0.72, max_share: 0.04}
  host-elements: {deviation: 0.88, max_share: 0.8}
  handover: {deviation: 1.08, max_share: 0.01}
checked_on:
  precisions: [int8]
  macs: [140117760, 734974181376]
  weight_bytes: [163809600, 6248249344]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 384.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 33.8, host.clock_mhz: 2200.0,
  host.bandwidth_gb_s: 10.0, dram_mib: 8192.0}
seal: hw-9e5ff83cb99a
