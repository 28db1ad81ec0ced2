evidence: measured
mean_error_percent: 16.0
median_error_percent: 10.6
worst_error_percent: 62.0
networks: 37
families: 8
low_factor: 0.754
high_factor: 1.46
typical_range: [0.63, 1.87]
work_scale: 2.19
work:
  convolution: {deviation: 0.27, max_share: 0.64}
  pointwise: {deviation: 0.27, max_share: 0.55}
  first-layer: {deviation: 0.65, max_share: 0.05}
  depthwise: {deviation: 0.67, max_share: 0.16}
  transposed: {deviation: 0.77, max_share: 0.01}
  matrix-product: {deviation: 0.65, max_share: 0.01}
  output-stage: {deviation: 0.74, max_share: 0.19}
  fused-add: {deviation: 0.91, max_share: 0.01}
  table: {deviation: 0.8, max_share: 0.12}
  elementwise: {deviation: 0.86, max_share: 0.16}
  broadcast: {deviation: 0.95, max_share: 0.1}
  softmax: {deviation: 1.02, max_share: 0.03}
  normalization: {deviation: 0.7, max_share: 0.29}
  pooling: {deviation: 0.79, max_share: 0.24}
  nearest-resize: {deviation: 1.03, max_share: 0.01}
  transpose: {deviation: 1.27, max_share: 0.02}
  copy: {deviation: 0.99, max_share: 0.05}
  conversion: {deviation: 1.03, max_share: 0.01}
  weights: {deviation: 0.25, max_share: 0.74}
  activations: {deviation: 0.61, max_share: 0.12}
  spills: {deviation: 0.56, max_share: 0.35}
  layer-overhead: {deviation: 0.89, max_share: 0.08}
  inference-overhead: {deviation: 0.39, max_share: 0.49}
  handover: {deviation: 0.62, max_share: 0.41}
checked_on:
  precisions: [int8]
  macs: [142394128, 128901632000]
  weight_bytes: [2106944, 68289008]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 2048.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 17.0, host.clock_mhz: 1800.0,
  host.bandwidth_gb_s: 5.0, dram_mib: 4096.0}
seal: hw-c58af663c981
