evidence: measured
mean_error_percent: 33.9
median_error_percent: 21.2
worst_error_percent: 780.2
networks: 77
families: 23
low_factor: 0.922
high_factor: 1.09
typical_range: [0.582, 1.68]
work_scale: 1.99
work:
  convolution: {deviation: 0.23}
  pointwise: {deviation: 0.31, max_share: 0.64}
  first-layer: {deviation: 0.75, max_share: 0.05}
  depthwise: {deviation: 0.46, max_share: 0.8}
  grouped: {deviation: 0.84, max_share: 0.09}
  transposed: {deviation: 0.62, max_share: 0.62}
  convolution-3d: {deviation: 0.57, max_share: 0.91}
  matrix-product: {deviation: 0.58, max_share: 0.64}
  matrix-vector: {deviation: 0.87, max_share: 0.01}
  attention: {deviation: 1.09, max_share: 0.02}
  fused-add: {deviation: 0.64, max_share: 0.38}
  elementwise: {deviation: 0.96, max_share: 0.08}
  broadcast: {deviation: 1.08, max_share: 0.04}
  softmax: {deviation: 0.64, max_share: 0.97}
  normalization: {deviation: 0.66, max_share: 0.76}
  reduction: {deviation: 1.2, max_share: 0.12}
  pooling: {deviation: 0.63, max_share: 0.25}
  nearest-resize: {deviation: 1.09, max_share: 0.04}
  bilinear-resize: {deviation: 1.15, max_share: 0.12}
  transpose: {deviation: 1.32, max_share: 0.07}
  pixel-shuffle: {deviation: 0.86}
  copy: {deviation: 1.1, max_share: 0.03}
  stream: {deviation: 0.32}
  link: {deviation: 0.43}
  context-weights: {deviation: 0.32, max_share: 0.89}
  context-tensors: {deviation: 0.48, max_share: 0.84}
  context-setup: {deviation: 0.43, max_share: 0.56}
checked_on:
  precisions: [int8]
  macs: [142394128, 1175193649152]
  weight_bytes: [21584, 94231344]
  batch: [1, 1]
  throughput_only: true
board: {clock_mhz: 400.0, sram_kib: 15461.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 3.94, host.link_gb_s: 1.97,
  host.clock_mhz: 2900.0, host.bandwidth_gb_s: 10.0, dram_mib: 4096.0}
seal: hw-034b6c712204
