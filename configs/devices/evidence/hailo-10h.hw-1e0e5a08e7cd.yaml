evidence: measured
mean_error_percent: 28.7
median_error_percent: 17.5
worst_error_percent: 139.2
networks: 77
families: 23
low_factor: 0.818
high_factor: 1.31
typical_range: [0.58, 2.09]
work_scale: 1.57
work:
  convolution: {deviation: 0.46}
  pointwise: {deviation: 0.48, max_share: 0.75}
  first-layer: {deviation: 0.82, max_share: 0.05}
  depthwise: {deviation: 0.65, max_share: 0.79}
  grouped: {deviation: 0.84, max_share: 0.17}
  transposed: {deviation: 0.72, max_share: 0.64}
  convolution-3d: {deviation: 0.71, max_share: 0.94}
  matrix-product: {deviation: 0.7, max_share: 0.68}
  matrix-vector: {deviation: 0.93, max_share: 0.01}
  attention: {deviation: 1.14, max_share: 0.02}
  fused-add: {deviation: 0.85, max_share: 0.21}
  elementwise: {deviation: 0.95, max_share: 0.12}
  broadcast: {deviation: 1.09, max_share: 0.05}
  softmax: {deviation: 0.74, max_share: 0.97}
  normalization: {deviation: 0.76, max_share: 0.76}
  reduction: {deviation: 1.32, max_share: 0.08}
  pooling: {deviation: 0.75, max_share: 0.28}
  nearest-resize: {deviation: 1.11, max_share: 0.05}
  bilinear-resize: {deviation: 0.97, max_share: 0.42}
  transpose: {deviation: 1.33, max_share: 0.09}
  pixel-shuffle: {deviation: 0.95}
  copy: {deviation: 1.11, max_share: 0.04}
  stream: {deviation: 0.48}
  link: {deviation: 0.38}
  context-weights: {deviation: 0.4, max_share: 0.89}
  context-tensors: {deviation: 0.53, max_share: 0.83}
  context-setup: {deviation: 0.43, max_share: 0.57}
checked_on:
  precisions: [int8, w4a8]
  macs: [142394128, 1175193649152]
  weight_bytes: [21584, 775191552]
  batch: [1, 1]
  throughput_only: true
board: {clock_mhz: 500.0, sram_kib: 19327.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 10.0, host.link_gb_s: 0.985,
  host.clock_mhz: 2900.0, host.bandwidth_gb_s: 10.0, dram_mib: 4096.0}
seal: hw-1e0e5a08e7cd
