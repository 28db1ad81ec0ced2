evidence: measured
mean_error_percent: 17.0
median_error_percent: 10.2
worst_error_percent: 90.6
networks: 26
families: 14
low_factor: 0.891
high_factor: 1.17
typical_range: [0.803, 1.34]
work_scale: 0.899
work:
  convolution: {deviation: 0.29, max_share: 0.86}
  pointwise: {deviation: 0.43, max_share: 0.54}
  first-layer: {deviation: 0.65, max_share: 0.35}
  depthwise: {deviation: 0.66, max_share: 0.24}
  grouped: {deviation: 0.83, max_share: 0.11}
  dilated: {deviation: 0.8, max_share: 0.61}
  transposed: {deviation: 0.87, max_share: 0.04}
  convolution-3d: {deviation: 0.58, max_share: 0.87}
  matrix-product: {deviation: 0.62, max_share: 0.46}
  matrix-vector: {deviation: 0.87, max_share: 0.07}
  attention: {deviation: 1.07, max_share: 0.1}
  recurrent: {deviation: 1.21, max_share: 0.93}
  output-stage: {deviation: 0.85, max_share: 0.07}
  product-outputs: {deviation: 0.97, max_share: 0.08}
  gathering: {deviation: 0.76, max_share: 0.28}
  fused-add: {deviation: 0.95, max_share: 0.05}
  table: {deviation: 0.77, max_share: 0.19}
  elementwise: {deviation: 0.65, max_share: 0.71}
  broadcast: {deviation: 0.81, max_share: 0.32}
  thin: {deviation: 0.62, max_share: 0.53}
  softmax: {deviation: 0.78, max_share: 0.48}
  normalization: {deviation: 0.85, max_share: 0.31}
  reduction: {deviation: 1.31, max_share: 0.03}
  pooling: {deviation: 0.94, max_share: 0.09}
  nearest-resize: {deviation: 1.1, max_share: 0.01}
  bilinear-resize: {deviation: 1.19, max_share: 0.09}
  transpose: {deviation: 1.01, max_share: 0.63}
  pixel-shuffle: {deviation: 0.92, max_share: 0.59}
  copy: {deviation: 1.03, max_share: 0.08}
  conversion: {deviation: 1.02, max_share: 0.04}
  weights: {deviation: 0.41, max_share: 0.84}
  activations: {deviation: 0.77, max_share: 0.42}
  spills: {deviation: 0.78, max_share: 0.22}
  layer-overhead: {deviation: 0.83, max_share: 0.2}
  inference-overhead: {deviation: 0.45, max_share: 0.57}
checked_on:
  precisions: [int8, w8a16]
  macs: [40476448, 602144768000]
  weight_bytes: [33696, 88997222]
  batch: [1, 1]
board: {clock_mhz: 732.0, sram_kib: 8192.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 25.6, host.clock_mhz: 2400.0,
  host.bandwidth_gb_s: 10.0, dram_mib: 8192.0}
seal: hw-e5dd9cbeadf6
