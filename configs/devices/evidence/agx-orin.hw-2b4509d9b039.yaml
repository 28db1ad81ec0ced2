evidence: measured
mean_error_percent: 20.9
median_error_percent: 20.9
worst_error_percent: 43.9
networks: 15
families: 4
low_factor: 0.908
high_factor: 1.13
typical_range: [0.809, 1.33]
work_scale: 0.618
work:
  convolution: {deviation: 0.37, max_share: 0.5}
  pointwise: {deviation: 0.48, max_share: 0.26}
  depthwise: {deviation: 0.88, max_share: 0.03}
  matrix-product: {deviation: 0.64, max_share: 0.32}
  matrix-vector: {deviation: 0.88, max_share: 0.01}
  attention: {deviation: 1.1, max_share: 0.02}
  output-stage: {deviation: 0.87, max_share: 0.11}
  product-outputs: {deviation: 1.02, max_share: 0.04}
  fused-add: {deviation: 1.03, max_share: 0.02}
  table: {deviation: 0.95, max_share: 0.12}
  elementwise: {deviation: 1.02, max_share: 0.03}
  softmax: {deviation: 1.11, max_share: 0.08}
  normalization: {deviation: 1.13, max_share: 0.03}
  pooling: {deviation: 1.03, max_share: 0.05}
  nearest-resize: {deviation: 1.13, max_share: 0.01}
  bilinear-resize: {deviation: 1.3, max_share: 0.15}
  transpose: {deviation: 1.36, max_share: 0.01}
  copy: {deviation: 1.11, max_share: 0.04}
  conversion: {deviation: 1.03, max_share: 0.05}
  weights: {deviation: 0.45, max_share: 0.83}
  activations: {deviation: 0.78, max_share: 0.05}
  spills: {deviation: 0.67, max_share: 0.29}
  sram: {deviation: 0.46, max_share: 0.58}
  layer-overhead: {deviation: 0.58, max_share: 0.8}
  inference-overhead: {deviation: 0.69, max_share: 0.11}
checked_on:
  precisions: [int8, fp16]
  macs: [56510400, 97636224000]
  weight_bytes: [2442170, 113828486]
  batch: [1, 1]
board: {clock_mhz: 1300.0, sram_kib: 4096.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 32.0, dram_bandwidth_gb_s: 204.8,
  host.clock_mhz: 1700.0, host.bandwidth_gb_s: 10.0, dram_mib: 65536.0}
seal: hw-2b4509d9b039
