evidence: measured
mean_error_percent: 21.7
median_error_percent: 17.3
worst_error_percent: 109.0
networks: 52
families: 21
low_factor: 0.891
high_factor: 1.17
typical_range: [0.792, 1.37]
work_scale: 0.899
work:
  convolution: {deviation: 0.3, max_share: 0.86}
  pointwise: {deviation: 0.4, max_share: 0.54}
  first-layer: {deviation: 0.59, max_share: 0.35}
  depthwise: {deviation: 0.67, max_share: 0.24}
  grouped: {deviation: 0.83, max_share: 0.11}
  dilated: {deviation: 0.77, max_share: 0.61}
  transposed: {deviation: 0.87, max_share: 0.04}
  convolution-3d: {deviation: 0.58, max_share: 0.87}
  matrix-product: {deviation: 0.56, max_share: 0.46}
  matrix-vector: {deviation: 0.87, max_share: 0.07}
  attention: {deviation: 1.06, max_share: 0.1}
  recurrent: {deviation: 1.19, max_share: 0.93}
  output-stage: {deviation: 0.84, max_share: 0.07}
  product-outputs: {deviation: 0.97, max_share: 0.08}
  gathering: {deviation: 0.75, max_share: 0.28}
  fused-add: {deviation: 0.94, max_share: 0.05}
  table: {deviation: 0.75, max_share: 0.19}
  elementwise: {deviation: 0.64, max_share: 0.71}
  broadcast: {deviation: 0.79, max_share: 0.32}
  thin: {deviation: 0.58, max_share: 0.53}
  softmax: {deviation: 0.73, max_share: 0.48}
  normalization: {deviation: 0.83, max_share: 0.31}
  reduction: {deviation: 1.31, max_share: 0.03}
  pooling: {deviation: 0.93, max_share: 0.09}
  nearest-resize: {deviation: 1.09, max_share: 0.01}
  bilinear-resize: {deviation: 1.19, max_share: 0.09}
  transpose: {deviation: 0.96, max_share: 0.63}
  pixel-shuffle: {deviation: 0.88, max_share: 0.59}
  copy: {deviation: 1.02, max_share: 0.08}
  conversion: {deviation: 1.01, max_share: 0.04}
  weights: {deviation: 0.39, max_share: 0.84}
  activations: {deviation: 0.76, max_share: 0.42}
  spills: {deviation: 0.76, max_share: 0.22}
  layer-overhead: {deviation: 0.8, max_share: 0.2}
  inference-overhead: {deviation: 0.49, max_share: 0.57}
checked_on:
  precisions: [int8, w8a16, fp16]
  macs: [23737344, 602144768000]
  weight_bytes: [33696, 299536982]
  batch: [1, 1]
board: {clock_mhz: 1420.0, sram_kib: 8192.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 76.8, host.clock_mhz: 2400.0,
  host.bandwidth_gb_s: 10.0, dram_mib: 8192.0}
seal: hw-4337b8293eca
