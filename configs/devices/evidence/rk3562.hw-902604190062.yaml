evidence: measured
mean_error_percent: 15.3
median_error_percent: 6.9
worst_error_percent: 82.3
networks: 24
families: 9
low_factor: 0.929
high_factor: 1.08
typical_range: [0.842, 1.19]
work_scale: 0.768
work:
  convolution: {deviation: 0.09, max_share: 0.55}
  pointwise: {deviation: 0.1, max_share: 0.49}
  first-layer: {deviation: 0.11, max_share: 0.81}
  depthwise: {deviation: 0.14, max_share: 0.23}
  grouped: {deviation: 0.14, max_share: 0.01}
  transposed: {deviation: 0.14, max_share: 0.05}
  matrix-product: {deviation: 0.5, max_share: 0.78}
  matrix-vector: {deviation: 0.91, max_share: 0.06}
  attention: {deviation: 1.13, max_share: 0.04}
  product-outputs: {deviation: 0.82, max_share: 0.61}
  table: {deviation: 0.64, max_share: 0.34}
  elementwise: {deviation: 1.01, max_share: 0.02}
  softmax: {deviation: 0.85, max_share: 0.55}
  normalization: {deviation: 1.12, max_share: 0.01}
  pooling: {deviation: 1.0, max_share: 0.04}
  nearest-resize: {deviation: 1.12, max_share: 0.01}
  copy: {deviation: 1.1, max_share: 0.04}
  conversion: {deviation: 1.0, max_share: 0.07}
  weights: {deviation: 0.41, max_share: 0.94}
  activations: {deviation: 0.54, max_share: 0.52}
  layer-overhead: {deviation: 0.96, max_share: 0.05}
  product-overhead: {deviation: 0.93, max_share: 0.57}
  inference-overhead: {deviation: 0.74, max_share: 0.04}
  host-elements: {deviation: 0.87, max_share: 0.8}
  handover: {deviation: 1.07, max_share: 0.01}
checked_on:
  precisions: [int8, fp16]
  macs: [300775552, 157463106560]
  weight_bytes: [2004532, 495845760]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 384.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 12.5, host.clock_mhz: 2000.0,
  host.bandwidth_gb_s: 10.0, dram_mib: 4096.0}
seal: hw-902604190062
