name: rk3588
description: Like one of the three NPU cores of Rockchip's RK3588
family: rk3588
dram_bandwidth_gb_s: 14.8
accuracy:
  evidence: measured
  mean_error_percent: 7.5
  median_error_percent: 5.5
  worst_error_percent: 23.7
  networks: 15
  families: 7
  low_factor: 0.901
  high_factor: 1.15
  checked_on:
    precisions: [int8, fp16]
    features: [convolution, depthwise, gating, concat, resize, attention, transformer]
    max_host_share: 0.46
    macs: [300775552, 39467827200]
    weight_bytes: [2326177, 175869444]
    batch: [1, 1]
  seal: hw-40cc7fc3eb32
calibration:
  dram_bandwidth_gb_s: {start: 12.0, low: 2.0, high: 33.8}
provenance:
  dram_bandwidth_gb_s: 'fitted: to 15 networks in latencies.csv'
