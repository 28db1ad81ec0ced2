name: dpu-b4096-kv260-isa1
description: Like the B4096 core on the Kria KV260, with the instruction set of Vitis AI 2.5 and later
family: dpu-b4096
toolchain: Vitis AI 2.5, instruction set ISA1
efficiency: 1.0
elements_per_cycle: {elementwise: 64.0}
dram_bandwidth_gb_s: 6.77
layer_overhead_cycles: 516.0
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, Add, Sum, BatchNormalization, resize, Concat, Pad, SpaceToDepth, Mul, HardSigmoid, HardSwish]
limits:
  convolution:
    max_kernel: [16, 16]
    max_stride: [8, 8]
    constant_weights: true
    max_output_channels: 4096
    max_dilated_channels: 4096
    max_depth: 32768
  matmul: {constant_weights: true, max_output_channels: 4096, max_depth: 32768}
  pooling:
    max_kernel: [256, 256]
    max_stride: [256, 256]
  Clip:
    ranges:
    - [0, 6]
    - [0, null]
  depthwise:
    max_kernel: [256, 256]
    max_stride: [256, 256]
    constant_weights: true
host: {cycles_per_element: 9.58}
accuracy:
  evidence: measured
  mean_error_percent: 5.2
  median_error_percent: 3.4
  worst_error_percent: 12.7
  networks: 5
  families: 4
  low_factor: 0.835
  high_factor: 1.19
  checked_on:
    precisions: [int8]
    features: [convolution, depthwise, activations-off-chip]
    max_host_share: 0.05
    macs: [568741376, 15470264320]
    weight_bytes: [4222057, 138357544]
    batch: [1, 1]
  seal: hw-263427ddd4da
calibration:
  dram_bandwidth_gb_s: {start: 5.3, low: 1.0, high: 9.6}
  layer_overhead_cycles: {start: 3000.0, low: 10.0, high: 50000.0}
  efficiency: {start: 1.0, low: 0.1, high: 1.0}
provenance:
  clock_mhz: 'published: Xilinx/Vitis-AI v2.5, model_zoo/README.md'
  dram_bandwidth_gb_s: 'fitted: to 5 networks in latencies.csv'
  efficiency: 'fitted: to 5 networks in latencies.csv'
  elements_per_cycle: 'published: DPUCZDX8G_ISA1_B4096, for addition'
  host.cycles_per_element: 'assumed: as fitted for dpu-b4096-kv260, the same board'
  layer_overhead_cycles: 'fitted: to 5 networks in latencies.csv'
  limits: 'published: Xilinx/Vitis-AI, target_factory, DPUCZDX8G_ISA1_B4096, and AMD UG1414 2.5'
  limits.matmul: 'assumed: a product runs as a convolution, which has constant weights'
  operators: 'assumed: DPUCZDX8G_ISA1_B4096''s engines, as ONNX operators'
