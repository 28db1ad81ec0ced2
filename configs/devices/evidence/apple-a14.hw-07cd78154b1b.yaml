evidence: measured
mean_error_percent: 12.7
median_error_percent: 12.0
worst_error_percent: 27.5
networks: 19
families: 4
low_factor: 0.884
high_factor: 1.16
typical_range: [0.827, 1.27]
work_scale: 0.655
work:
  convolution: {deviation: 0.46, max_share: 0.02}
  pointwise: {deviation: 0.41, max_share: 0.27}
  first-layer: {deviation: 0.68, max_share: 0.01}
  depthwise: {deviation: 0.67, max_share: 0.16}
  matrix-product: {deviation: 0.5, max_share: 0.56}
  attention: {deviation: 1.03, max_share: 0.02}
  output-stage: {deviation: 0.82, max_share: 0.03}
  product-outputs: {deviation: 0.94, max_share: 0.01}
  table: {deviation: 0.93, max_share: 0.03}
  elementwise: {deviation: 0.94, max_share: 0.02}
  broadcast: {deviation: 1.06, max_share: 0.01}
  softmax: {deviation: 1.06, max_share: 0.03}
  normalization: {deviation: 1.06, max_share: 0.02}
  pooling: {deviation: 0.93, max_share: 0.07}
  copy: {deviation: 1.06, max_share: 0.02}
  weights: {deviation: 0.3, max_share: 0.71}
  activations: {deviation: 0.67, max_share: 0.08}
  layer-overhead: {deviation: 0.88, max_share: 0.12}
  inference-overhead: {deviation: 0.68, max_share: 0.24}
checked_on:
  precisions: [fp16]
  macs: [275110400, 17707960320]
  weight_bytes: [4175968, 172866584]
  batch: [1, 1]
board: {clock_mhz: 1350.0, sram_kib: 4096.0, weight_cache_kib: 0.0, dram_bandwidth_gb_s: 34.1, host.clock_mhz: 3000.0,
  host.bandwidth_gb_s: 20.0, dram_mib: 4096.0}
seal: hw-07cd78154b1b
