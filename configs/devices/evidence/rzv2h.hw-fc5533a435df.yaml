evidence: measured
mean_error_percent: 35.0
median_error_percent: 25.9
worst_error_percent: 134.7
networks: 42
families: 13
low_factor: 0.793
high_factor: 1.37
typical_range: [0.594, 2.02]
work_scale: 1.8
work:
  convolution: {deviation: 0.36, max_share: 0.42}
  pointwise: {deviation: 0.41, max_share: 0.23}
  first-layer: {deviation: 0.67, max_share: 0.02}
  depthwise: {deviation: 0.77, max_share: 0.12}
  output-stage: {deviation: 0.79, max_share: 0.06}
  fused-add: {deviation: 0.91, max_share: 0.02}
  table: {deviation: 0.78, max_share: 0.16}
  elementwise: {deviation: 0.59, max_share: 0.77}
  pooling: {deviation: 0.88, max_share: 0.29}
  nearest-resize: {deviation: 1.0, max_share: 0.05}
  copy: {deviation: 0.84, max_share: 0.16}
  weights: {deviation: 0.41, max_share: 0.32}
  activations: {deviation: 0.69, max_share: 0.01}
  spills: {deviation: 0.8, max_share: 0.07}
  layer-overhead: {deviation: 0.83, max_share: 0.17}
  inference-overhead: {deviation: 0.54, max_share: 0.37}
  host-products: {deviation: 0.78, max_share: 0.98}
  host-elements: {deviation: 0.73, max_share: 0.92}
  handover: {deviation: 0.81, max_share: 0.46}
checked_on:
  precisions: [int8]
  macs: [24188688, 128901632000]
  weight_bytes: [1247328, 88997216]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 2048.0, weight_cache_kib: 0.0, weight_buffer_kib: 1024.0, dram_bandwidth_gb_s: 25.6,
  host.clock_mhz: 1800.0, host.bandwidth_gb_s: 5.0, dram_mib: 16384.0}
seal: hw-fc5533a435df
