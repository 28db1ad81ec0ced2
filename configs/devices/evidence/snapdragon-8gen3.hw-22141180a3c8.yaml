evidence: measured
mean_error_percent: 20.5
median_error_percent: 12.5
worst_error_percent: 127.3
networks: 56
families: 24
low_factor: 0.891
high_factor: 1.17
typical_range: [0.776, 1.41]
work_scale: 0.899
work:
  convolution: {deviation: 0.4, max_share: 0.86}
  pointwise: {deviation: 0.49, max_share: 0.54}
  first-layer: {deviation: 0.67, max_share: 0.35}
  depthwise: {deviation: 0.73, max_share: 0.24}
  grouped: {deviation: 0.86, max_share: 0.11}
  dilated: {deviation: 0.84, max_share: 0.61}
  transposed: {deviation: 0.89, max_share: 0.04}
  convolution-3d: {deviation: 0.65, max_share: 0.87}
  matrix-product: {deviation: 0.63, max_share: 0.46}
  matrix-vector: {deviation: 0.9, max_share: 0.07}
  attention: {deviation: 1.08, max_share: 0.1}
  recurrent: {deviation: 1.19, max_share: 0.93}
  output-stage: {deviation: 0.85, max_share: 0.07}
  product-outputs: {deviation: 0.97, max_share: 0.08}
  gathering: {deviation: 0.78, max_share: 0.28}
  fused-add: {deviation: 0.95, max_share: 0.05}
  table: {deviation: 0.77, max_share: 0.19}
  elementwise: {deviation: 0.67, max_share: 0.71}
  broadcast: {deviation: 0.81, max_share: 0.32}
  thin: {deviation: 0.63, max_share: 0.53}
  softmax: {deviation: 0.74, max_share: 0.48}
  normalization: {deviation: 0.85, max_share: 0.31}
  reduction: {deviation: 1.31, max_share: 0.03}
  pooling: {deviation: 0.94, max_share: 0.09}
  nearest-resize: {deviation: 1.1, max_share: 0.01}
  bilinear-resize: {deviation: 1.2, max_share: 0.09}
  transpose: {deviation: 0.99, max_share: 0.63}
  pixel-shuffle: {deviation: 0.91, max_share: 0.59}
  copy: {deviation: 1.03, max_share: 0.08}
  conversion: {deviation: 1.01, max_share: 0.04}
  weights: {deviation: 0.32, max_share: 0.84}
  activations: {deviation: 0.71, max_share: 0.42}
  spills: {deviation: 0.72, max_share: 0.22}
  layer-overhead: {deviation: 0.82, max_share: 0.2}
  inference-overhead: {deviation: 0.5, max_share: 0.57}
checked_on:
  precisions: [int8, w8a16, w4a16, fp16]
  macs: [23737344, 602144768000]
  weight_bytes: [33696, 1915227392]
  batch: [1, 1]
board: {clock_mhz: 2050.0, sram_kib: 8192.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 77.0, host.clock_mhz: 2400.0,
  host.bandwidth_gb_s: 10.0, dram_mib: 8192.0}
seal: hw-22141180a3c8
