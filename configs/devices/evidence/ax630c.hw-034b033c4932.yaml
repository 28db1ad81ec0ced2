evidence: measured
mean_error_percent: 16.8
median_error_percent: 14.7
worst_error_percent: 38.0
networks: 14
families: 8
low_factor: 0.886
high_factor: 1.17
typical_range: [0.826, 1.29]
work_scale: 0.831
work:
  convolution: {deviation: 0.3, max_share: 0.78}
  pointwise: {deviation: 0.36, max_share: 0.56}
  first-layer: {deviation: 0.59, max_share: 0.22}
  depthwise: {deviation: 0.66, max_share: 0.29}
  matrix-product: {deviation: 0.49, max_share: 0.76}
  attention: {deviation: 1.01, max_share: 0.07}
  output-stage: {deviation: 0.73, max_share: 0.15}
  product-outputs: {deviation: 0.91, max_share: 0.04}
  fused-add: {deviation: 0.92, max_share: 0.01}
  table: {deviation: 0.87, max_share: 0.1}
  elementwise: {deviation: 0.91, max_share: 0.03}
  softmax: {deviation: 0.95, max_share: 0.17}
  normalization: {deviation: 0.95, max_share: 0.15}
  pooling: {deviation: 0.78, max_share: 0.19}
  nearest-resize: {deviation: 1.04, max_share: 0.01}
  transpose: {deviation: 1.27, max_share: 0.02}
  copy: {deviation: 0.9, max_share: 0.19}
  conversion: {deviation: 1.04, max_share: 0.01}
  weights: {deviation: 0.28, max_share: 0.55}
  activations: {deviation: 0.63, max_share: 0.14}
  spills: {deviation: 0.76, max_share: 0.09}
  layer-overhead: {deviation: 0.9, max_share: 0.14}
  inference-overhead: {deviation: 0.69, max_share: 0.15}
checked_on:
  precisions: [int8]
  macs: [300775552, 17563828224]
  weight_bytes: [1247328, 138397792]
  batch: [1, 1]
board: {clock_mhz: 800.0, sram_kib: 2560.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 8.5, host.clock_mhz: 1200.0,
  host.bandwidth_gb_s: 3.0, dram_mib: 2048.0}
seal: hw-034b033c4932
