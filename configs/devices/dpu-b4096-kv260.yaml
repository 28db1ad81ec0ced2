name: dpu-b4096-kv260
description: Like one AMD DPUCZDX8G B4096 core on the Kria KV260
family: dpu-b4096
toolchain: Vitis AI 1.4, instruction set ISA0
efficiency: 0.986
elements_per_cycle: {elementwise: 16.0}
dram_bandwidth_gb_s: 5.48
layer_overhead_cycles: 3380.0
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, Add, Sum, BatchNormalization, resize, Concat, Pad, SpaceToDepth]
limits:
  convolution:
    max_kernel: [16, 16]
    max_stride: [8, 8]
    constant_weights: true
  matmul: {constant_weights: true}
  pooling:
    max_kernel: [8, 8]
    max_stride: [8, 8]
  Clip:
    ranges:
    - [0, 6]
    - [0, null]
host: {cycles_per_element: 9.56}
accuracy:
  evidence: measured
  mean_error_percent: 4.6
  median_error_percent: 4.1
  worst_error_percent: 9.1
  networks: 12
  families: 5
  low_factor: 0.878
  high_factor: 1.14
  checked_on:
    precisions: [int8]
    features: [convolution, depthwise, concat, activations-off-chip]
    max_host_share: 0.54
    macs: [13570304, 15470264320]
    weight_bytes: [467593, 138357544]
    batch: [1, 1]
  seal: hw-d36f5d1a20de
calibration:
  dram_bandwidth_gb_s: {start: 5.3, low: 1.0, high: 9.6}
  layer_overhead_cycles: {start: 3000.0, low: 10.0, high: 50000.0}
  efficiency: {start: 1.0, low: 0.1, high: 1.0}
  host.cycles_per_element: {start: 8.0, low: 1.0, high: 100.0}
provenance:
  clock_mhz: 'published: Xilinx/Vitis-AI v1.4, models/AI-Model-Zoo/README.md'
  dram_bandwidth_gb_s: 'fitted: to 12 networks in latencies.csv'
  efficiency: 'fitted: to 12 networks in latencies.csv'
  elements_per_cycle: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2, for addition'
  host.cycles_per_element: 'fitted: to 12 networks in latencies.csv'
  layer_overhead_cycles: 'fitted: to 12 networks in latencies.csv'
  limits: 'published: Xilinx/Vitis-AI, target_factory, DPUCZDX8G_ISA0_B2304_MAX_BG2, and AMD PG338 3.4, Features'
  limits.matmul: 'assumed: a product runs as a convolution, which has constant weights'
  operators: 'assumed: DPUCZDX8G_ISA0_B4096_MAX_BG2''s engines, as ONNX operators'
