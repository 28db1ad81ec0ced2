name: rk3576-2core
description: Like both NPU cores of Rockchip's RK3576, working on one model
family: rk3576
toolchain: RKLLM 1.3.0, with the operators of RKNN-Toolkit2 2.3.2
cores: 2
dram_bandwidth_gb_s: 16.7
array: {matmul_outputs_per_cycle: 0.137}
matmul_overhead_cycles: 49300.0
accuracy:
  evidence: measured
  mean_error_percent: 2.5
  median_error_percent: 1.1
  worst_error_percent: 15.1
  networks: 6
  families: 3
  low_factor: 0.864
  high_factor: 1.16
  checked_on:
    precisions: [int8, w4a16]
    features: [gating, concat, attention, transformer, token-step]
    max_host_share: 0.01
    macs: [500885504, 467176194048]
    weight_bytes: [248900864, 3825295616]
    batch: [1, 1]
  seal: hw-7723a5b89b76
calibration:
  dram_bandwidth_gb_s: {start: 12.0, low: 2.0, high: 16.9}
  array.matmul_outputs_per_cycle: {start: 0.5, low: 0.01, high: 32.0}
  matmul_overhead_cycles: {start: 20000.0, low: 100.0, high: 200000.0}
provenance:
  array.matmul_outputs_per_cycle: 'fitted: empirical; to 6 networks in latencies.csv'
  cores: 'assumed: the vendor''s table names a single core, and RKLLM is taken to use two'
  dram_bandwidth_gb_s: 'fitted: to 6 networks in latencies.csv'
  matmul_overhead_cycles: 'fitted: empirical; to 6 networks in latencies.csv'
