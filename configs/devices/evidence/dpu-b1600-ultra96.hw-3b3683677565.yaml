evidence: measured
mean_error_percent: 2.6
median_error_percent: 2.0
worst_error_percent: 5.1
networks: 5
families: 3
low_factor: 0.926
high_factor: 1.08
typical_range: [0.858, 1.22]
work_scale: 0.05
work:
  convolution: {deviation: 0.34, max_share: 0.58}
  pointwise: {deviation: 0.36, max_share: 0.41}
  first-layer: {deviation: 0.67, max_share: 0.06}
  depthwise: {deviation: 0.58, max_share: 0.38}
  elementwise: {deviation: 0.94, max_share: 0.02}
  pooling: {deviation: 0.64, max_share: 0.42}
  weights: {deviation: 0.39, max_share: 0.43}
  activations: {deviation: 0.69, max_share: 0.02}
  spills: {deviation: 0.59, max_share: 0.29}
  layer-overhead: {deviation: 0.84, max_share: 0.35}
  inference-overhead: {deviation: 0.72, max_share: 0.2}
  host-elements: {deviation: 0.97, max_share: 0.46}
  handover: {deviation: 1.07, max_share: 0.02}
checked_on:
  precisions: [int8]
  macs: [568741376, 3857973248]
  weight_bytes: [4222057, 25530472]
  batch: [1, 1]
board: {clock_mhz: 287.0, sram_kib: 480.0, weight_cache_kib: 0.0, weight_buffer_kib: 200.0, dram_bandwidth_gb_s: 2.64,
  host.clock_mhz: 1200.0, host.bandwidth_gb_s: 3.0, dram_mib: 2048.0}
seal: hw-3b3683677565
