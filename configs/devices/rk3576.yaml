name: rk3576
description: Like one of the two NPU cores of Rockchip's RK3576
family: rk3576
dram_bandwidth_gb_s: 15.5
accuracy:
  evidence: measured
  mean_error_percent: 7.8
  median_error_percent: 5.7
  worst_error_percent: 22.6
  networks: 15
  families: 7
  low_factor: 0.886
  high_factor: 1.15
  checked_on:
    precisions: [int8, fp16]
    features: [convolution, depthwise, gating, concat, resize, attention, transformer]
    max_host_share: 0.45
    macs: [300775552, 39467827200]
    weight_bytes: [2326177, 175869444]
    batch: [1, 1]
  seal: hw-a12b7d93554a
calibration:
  dram_bandwidth_gb_s: {start: 12.0, low: 2.0, high: 16.9}
provenance:
  dram_bandwidth_gb_s: 'fitted: to 15 networks in latencies.csv'
