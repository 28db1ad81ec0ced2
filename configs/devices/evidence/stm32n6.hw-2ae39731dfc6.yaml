evidence: measured
mean_error_percent: 59.1
median_error_percent: 15.0
worst_error_percent: 670.6
networks: 27
families: 10
low_factor: 0.803
high_factor: 1.34
typical_range: [0.639, 1.83]
work_scale: 1.69
work:
  convolution: {deviation: 0.46, max_share: 0.22}
  pointwise: {deviation: 0.45, max_share: 0.15}
  first-layer: {deviation: 0.69, max_share: 0.03}
  depthwise: {deviation: 0.68, max_share: 0.25}
  grouped: {deviation: 0.81, max_share: 0.02}
  transposed: {deviation: 0.81, max_share: 0.01}
  output-stage: {deviation: 0.65, max_share: 0.29}
  fused-add: {deviation: 0.9, max_share: 0.03}
  elementwise: {deviation: 0.69, max_share: 0.31}
  broadcast: {deviation: 0.76, max_share: 0.5}
  pooling: {deviation: 0.9, max_share: 0.04}
  nearest-resize: {deviation: 0.86, max_share: 0.22}
  copy: {deviation: 0.97, max_share: 0.13}
  conversion: {deviation: 0.97, max_share: 0.11}
  weights: {deviation: 0.25, max_share: 0.92}
  activations: {deviation: 0.41, max_share: 0.94}
  spills: {deviation: 0.59, max_share: 0.74}
  layer-overhead: {deviation: 0.9, max_share: 0.09}
  inference-overhead: {deviation: 0.71, max_share: 0.02}
  host-elements: {deviation: 1.07, max_share: 0.15}
checked_on:
  precisions: [int8]
  macs: [20221952, 8365617152]
  weight_bytes: [168816, 23983496]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 2816.0, weight_cache_kib: 0.0, sram_bytes_per_cycle: 12.8, dram_bandwidth_gb_s: 0.2,
  weight_bandwidth_gb_s: 0.4, host.clock_mhz: 800.0, host.bandwidth_gb_s: 1.6, dram_mib: 32.0, flash_mib: 128.0}
seal: hw-2ae39731dfc6
