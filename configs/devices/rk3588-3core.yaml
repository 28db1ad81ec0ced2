name: rk3588-3core
description: Like all three NPU cores of Rockchip's RK3588, working on one model
family: rk3588
toolchain: RKLLM 1.3.0, with the operators of RKNN-Toolkit2 2.3.2
cores: 3
dram_bandwidth_gb_s: 32.0
array: {matmul_outputs_per_cycle: 0.177}
layer_overhead_cycles: 12400.0
accuracy:
  evidence: measured
  mean_error_percent: 6.2
  median_error_percent: 1.9
  worst_error_percent: 25.5
  networks: 8
  families: 3
  low_factor: 0.81
  high_factor: 1.25
  checked_on:
    precisions: [int8]
    features: [gating, concat, attention, transformer, token-step]
    max_host_share: 0.01
    macs: [500885504, 467176194048]
    weight_bytes: [495845760, 3825295616]
    batch: [1, 1]
  seal: hw-1ccb4c4f166e
calibration:
  dram_bandwidth_gb_s: {start: 25.0, low: 2.0, high: 33.8}
  array.matmul_outputs_per_cycle: {start: 0.5, low: 0.01, high: 32.0}
  layer_overhead_cycles: {start: 10000.0, low: 100.0, high: 50000.0}
provenance:
  array.matmul_outputs_per_cycle: 'fitted: to 8 networks in latencies.csv'
  cores: 'published: RK3588 TRM, part 1, chapter 36; that RKLLM uses all three is assumed'
  dram_bandwidth_gb_s: 'fitted: to 8 networks in latencies.csv'
  layer_overhead_cycles: 'fitted: to 8 networks in latencies.csv'
