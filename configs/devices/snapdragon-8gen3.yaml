name: snapdragon-8gen3
description: Like the Hexagon v75 of the Snapdragon 8 Gen 3, in a Galaxy S24
family: hexagon-float
dram_bandwidth_gb_s: 70.9
efficiency: 0.651
inference_overhead_us: 149.0
accuracy:
  evidence: measured
  mean_error_percent: 17.5
  median_error_percent: 9.1
  worst_error_percent: 106.0
  networks: 29
  families: 14
  low_factor: 0.713
  high_factor: 1.45
  classes:
  - features: []
    low_factor: 0.801
    high_factor: 1.14
    networks: 17
    max_host_share: 0.0
  - features: [attention, transformer]
    low_factor: 0.519
    high_factor: 3.48
    networks: 9
    max_host_share: 0.01
  checked_on:
    precisions: [int8, w8a16, fp16]
    features: [convolution, depthwise, convolution-3d, gating, concat, resize, attention, transformer, activations-off-chip]
    max_host_share: 0.01
    macs: [40476448, 193314816000]
    weight_bytes: [1247328, 266529772]
    batch: [1, 1]
  seal: hw-32f1c8abe7b6
calibration:
  efficiency: {start: 0.5, low: 0.1, high: 1.0}
  inference_overhead_us: {start: 200.0, low: 10.0, high: 3000.0}
  dram_bandwidth_gb_s: {start: 50.0, low: 10.0, high: 77.0}
provenance:
  clock_mhz: 'assumed: as the QCS8550''s, so that the efficiency stands for any difference'
  dram_bandwidth_gb_s: 'fitted: to 29 networks in latencies.csv'
  efficiency: 'fitted: to 29 networks in latencies.csv'
  inference_overhead_us: 'fitted: to 29 networks in latencies.csv'
