evidence: measured
mean_error_percent: 35.3
median_error_percent: 19.1
worst_error_percent: 784.7
networks: 77
families: 23
low_factor: 0.818
high_factor: 1.31
typical_range: [0.669, 1.7]
work_scale: 1.57
work:
  convolution: {deviation: 0.23}
  pointwise: {deviation: 0.29, max_share: 0.75}
  first-layer: {deviation: 0.75, max_share: 0.05}
  depthwise: {deviation: 0.47, max_share: 0.79}
  grouped: {deviation: 0.76, max_share: 0.17}
  transposed: {deviation: 0.61, max_share: 0.64}
  convolution-3d: {deviation: 0.57, max_share: 0.94}
  matrix-product: {deviation: 0.57, max_share: 0.68}
  matrix-vector: {deviation: 0.87, max_share: 0.01}
  attention: {deviation: 1.09, max_share: 0.02}
  fused-add: {deviation: 0.78, max_share: 0.21}
  elementwise: {deviation: 0.92, max_share: 0.12}
  broadcast: {deviation: 1.07, max_share: 0.05}
  softmax: {deviation: 0.62, max_share: 0.97}
  normalization: {deviation: 0.66, max_share: 0.76}
  reduction: {deviation: 1.3, max_share: 0.08}
  pooling: {deviation: 0.63, max_share: 0.28}
  nearest-resize: {deviation: 1.09, max_share: 0.05}
  bilinear-resize: {deviation: 0.87, max_share: 0.42}
  transpose: {deviation: 1.32, max_share: 0.09}
  pixel-shuffle: {deviation: 0.86}
  copy: {deviation: 1.09, max_share: 0.04}
  stream: {deviation: 0.31}
  link: {deviation: 0.43}
  context-weights: {deviation: 0.31, max_share: 0.89}
  context-tensors: {deviation: 0.49, max_share: 0.83}
  context-setup: {deviation: 0.44, max_share: 0.57}
checked_on:
  precisions: [int8]
  macs: [142394128, 1175193649152]
  weight_bytes: [21584, 94231344]
  batch: [1, 1]
  throughput_only: true
board: {clock_mhz: 400.0, sram_kib: 15461.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 3.94, host.link_gb_s: 1.97,
  host.clock_mhz: 2900.0, host.bandwidth_gb_s: 10.0, dram_mib: 4096.0}
seal: hw-6ceb7cd9d839
