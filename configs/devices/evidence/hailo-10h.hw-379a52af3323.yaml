evidence: measured
mean_error_percent: 29.3
median_error_percent: 16.6
worst_error_percent: 130.5
networks: 77
families: 23
low_factor: 0.922
high_factor: 1.09
typical_range: [0.467, 2.14]
work_scale: 1.99
work:
  convolution: {deviation: 0.46}
  pointwise: {deviation: 0.5, max_share: 0.64}
  first-layer: {deviation: 0.82, max_share: 0.05}
  depthwise: {deviation: 0.65, max_share: 0.8}
  grouped: {deviation: 0.9, max_share: 0.09}
  transposed: {deviation: 0.72, max_share: 0.62}
  convolution-3d: {deviation: 0.71, max_share: 0.91}
  matrix-product: {deviation: 0.71, max_share: 0.64}
  matrix-vector: {deviation: 0.93, max_share: 0.01}
  attention: {deviation: 1.14, max_share: 0.02}
  fused-add: {deviation: 0.74, max_share: 0.38}
  elementwise: {deviation: 0.98, max_share: 0.08}
  broadcast: {deviation: 1.1, max_share: 0.04}
  softmax: {deviation: 0.75, max_share: 0.97}
  normalization: {deviation: 0.76, max_share: 0.76}
  reduction: {deviation: 1.23, max_share: 0.12}
  pooling: {deviation: 0.75, max_share: 0.25}
  nearest-resize: {deviation: 1.11, max_share: 0.04}
  bilinear-resize: {deviation: 1.19, max_share: 0.12}
  transpose: {deviation: 1.33, max_share: 0.07}
  pixel-shuffle: {deviation: 0.95}
  copy: {deviation: 1.11, max_share: 0.03}
  stream: {deviation: 0.48}
  link: {deviation: 0.38}
  context-weights: {deviation: 0.41, max_share: 0.89}
  context-tensors: {deviation: 0.52, max_share: 0.84}
  context-setup: {deviation: 0.42, max_share: 0.56}
checked_on:
  precisions: [int8, w4a8]
  macs: [142394128, 1175193649152]
  weight_bytes: [21584, 775191552]
  batch: [1, 1]
  throughput_only: true
board: {clock_mhz: 500.0, sram_kib: 19327.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 10.0, host.link_gb_s: 0.985,
  host.clock_mhz: 2900.0, host.bandwidth_gb_s: 10.0, dram_mib: 4096.0}
seal: hw-379a52af3323
