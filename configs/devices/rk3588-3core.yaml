name: rk3588-3core
description: Like all three NPU cores of Rockchip's RK3588, working on one model
family: rk3588
toolchain: RKLLM 1.3.0, with the operators of RKNN-Toolkit2 2.3.2
cores: 3
dram_bandwidth_gb_s: 31.4
array: {matmul_outputs_per_cycle: 0.173}
matmul_overhead_cycles: 27300.0
accuracy:
  evidence: measured
  mean_error_percent: 6.9
  median_error_percent: 3.3
  worst_error_percent: 25.6
  networks: 8
  families: 3
  low_factor: 0.794
  high_factor: 1.28
  checked_on:
    precisions: [int8]
    features: [gating, concat, attention, transformer, token-step]
    max_host_share: 0.01
    macs: [500885504, 467176194048]
    weight_bytes: [495845760, 3825295616]
    batch: [1, 1]
  seal: hw-f399e5f92fbd
calibration:
  dram_bandwidth_gb_s: {start: 25.0, low: 2.0, high: 33.8}
  array.matmul_outputs_per_cycle: {start: 0.5, low: 0.01, high: 32.0}
  matmul_overhead_cycles: {start: 20000.0, low: 100.0, high: 200000.0}
provenance:
  array.matmul_outputs_per_cycle: 'fitted: empirical; to 8 networks in latencies.csv'
  cores: 'published: RK3588 TRM, part 1, chapter 36; that RKLLM uses all three is assumed'
  dram_bandwidth_gb_s: 'fitted: to 8 networks in latencies.csv'
  matmul_overhead_cycles: 'fitted: empirical; to 8 networks in latencies.csv'
