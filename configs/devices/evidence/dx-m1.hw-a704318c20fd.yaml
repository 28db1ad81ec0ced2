evidence: measured
mean_error_percent: 11.4
median_error_percent: 11.1
worst_error_percent: 29.7
networks: 12
families: 5
low_factor: 0.92
high_factor: 1.09
typical_range: [0.839, 1.25]
work_scale: 0.05
work:
  convolution: {deviation: 0.31, max_share: 0.62}
  pointwise: {deviation: 0.41, max_share: 0.2}
  first-layer: {deviation: 0.66, max_share: 0.02}
  depthwise: {deviation: 0.79, max_share: 0.02}
  output-stage: {deviation: 0.76, max_share: 0.12}
  fused-add: {deviation: 0.92, max_share: 0.02}
  table: {deviation: 0.64, max_share: 0.34}
  softmax: {deviation: 1.04, max_share: 0.02}
  pooling: {deviation: 0.92, max_share: 0.02}
  nearest-resize: {deviation: 1.04, max_share: 0.01}
  transpose: {deviation: 1.28, max_share: 0.01}
  copy: {deviation: 1.02, max_share: 0.06}
  conversion: {deviation: 1.04, max_share: 0.02}
  weights: {deviation: 0.44, max_share: 0.17}
  activations: {deviation: 0.64, max_share: 0.11}
  spills: {deviation: 0.8, max_share: 0.03}
  link: {deviation: 0.46}
  layer-overhead: {deviation: 0.65, max_share: 0.51}
  inference-overhead: {deviation: 0.46, max_share: 0.37}
  handover: {deviation: 0.78, max_share: 0.94}
checked_on:
  precisions: [int8]
  macs: [195878208, 97208985600]
  weight_bytes: [2435250, 55867539]
  batch: [1, 1]
board: {clock_mhz: 1000.0, sram_kib: 2048.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 44.8, host.link_gb_s: 1.97,
  host.clock_mhz: 3000.0, host.bandwidth_gb_s: 10.0, dram_mib: 4096.0}
seal: hw-a704318c20fd
