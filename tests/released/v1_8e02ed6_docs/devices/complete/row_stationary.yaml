# Every key of a typed `accuracy` record.
clock_mhz: 250
precision: int16
array: {dataflow: row-stationary, rows: 12, columns: 14, accumulators: 2048, inputs_per_cycle: 1}
elements_per_cycle: {elementwise: 4}
sram_kib: 32
activations_stay_on_chip: false
dram_bandwidth_gb_s: 0.5
operators: [Conv, Gemm, MatMul, Relu, MaxPool, Add]
extra_operators: [Sigmoid, Mul]
layouts: [NCHW]
host: {layouts: [NCHW], link_gb_s: }
energy: {static_mw: 150}
accuracy:
  evidence: measured
  mean_error_percent: 9
  median_error_percent: 7
  worst_error_percent: 31
  networks: 12
  families: 5
  low_factor: 0.85
  high_factor: 1.25
  classes:
  - {features: [], low_factor: 0.9, high_factor: 1.15, networks: 8, max_host_share: 0.6}
  - {features: [attention, transformer], low_factor: 0.6, high_factor: 1.9, networks: 4, max_host_share: 0.1}
  checked_on:
    precisions: [int16]
    features: [convolution, depthwise, concat, resize, attention, transformer]
    max_host_share: 0.6
    throughput_only: false
    macs: [2000000, 90000000]
    weight_bytes: [1000, 900000]
    batch: [1, 4]
