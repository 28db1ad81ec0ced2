name: rk3568
description: Like the NPU of Rockchip's RK3566 and RK3568, which has no Softmax
family: rk356x
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, PRelu, Sigmoid, Tanh, HardSigmoid, HardSwish, Add, Sub, Sum, Mul, BatchNormalization, resize, Concat,
  Split, Slice, Pad, Transpose, LayerNormalization, RMSNormalization, MeanVarianceNormalization, Gelu, Swish, Mish,
  Elu, Softplus, LSTM, GRU, Gather, Div, Pow, Min, Max, Where, Expand, Tile, Hardmax, ReduceSum]
dram_bandwidth_gb_s: 5.05
efficiency: 0.96
host: {cycles_per_element: 21.5}
accuracy:
  evidence: measured
  mean_error_percent: 8.7
  median_error_percent: 2.8
  worst_error_percent: 48.6
  networks: 15
  families: 7
  low_factor: 0.861
  high_factor: 1.15
  checked_on:
    precisions: [int8, fp16]
    features: [convolution, depthwise, gating, concat, resize, attention, transformer]
    max_host_share: 0.34
    macs: [300775552, 39467827200]
    weight_bytes: [2326177, 175869444]
    batch: [1, 1]
  seal: hw-d362f5b434d0
calibration:
  dram_bandwidth_gb_s: {start: 6.0, low: 1.0, high: 12.5}
  efficiency: {start: 0.8, low: 0.1, high: 1.0}
  host.cycles_per_element: {start: 8.0, low: 1.0, high: 100.0}
provenance:
  dram_bandwidth_gb_s: 'fitted: to 15 networks in latencies.csv'
  efficiency: 'fitted: to 15 networks in latencies.csv'
  host.cycles_per_element: 'fitted: to 15 networks in latencies.csv'
  operators: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, which lists no Softmax for it; the rest is taken from the RK3588'
