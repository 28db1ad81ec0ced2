name: rk3568
description: Like the NPU of Rockchip's RK3566 and RK3568, which has no Softmax
family: rk356x
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, PRelu, Sigmoid, Tanh, HardSigmoid, HardSwish, Add, Sub, Sum, Mul, BatchNormalization, resize, Concat,
  Split, Slice, Pad, Transpose, LayerNormalization, RMSNormalization, MeanVarianceNormalization, Gelu, Swish, Mish,
  Elu, Softplus, LSTM, GRU, Gather, Div, Pow, Min, Max, Where, Expand, Tile, Hardmax, ReduceSum]
dram_bandwidth_gb_s: 4.38
efficiency: 0.898
host: {cycles_per_element: 21.5}
accuracy:
  evidence: measured
  mean_error_percent: 9.0
  median_error_percent: 2.9
  worst_error_percent: 58.4
  networks: 15
  families: 7
  low_factor: 0.881
  high_factor: 1.2
  classes:
  - features: []
    low_factor: 0.876
    high_factor: 1.09
    networks: 11
    max_host_share: 0.0
  - features: [attention, transformer]
    low_factor: 0.374
    high_factor: 4.81
    networks: 1
    max_host_share: 0.55
  checked_on:
    precisions: [int8, fp16]
    features: [convolution, depthwise, gating, concat, resize, attention, transformer]
    max_host_share: 0.55
    macs: [300775552, 39467827200]
    weight_bytes: [2326177, 175869444]
    batch: [1, 1]
  seal: hw-f3475bc7bc50
calibration:
  dram_bandwidth_gb_s: {start: 6.0, low: 1.0, high: 12.5}
  efficiency: {start: 0.8, low: 0.1, high: 1.0}
  host.cycles_per_element: {start: 8.0, low: 1.0, high: 100.0}
provenance:
  dram_bandwidth_gb_s: 'fitted: to 15 networks in latencies.csv'
  efficiency: 'fitted: to 15 networks in latencies.csv'
  host.cycles_per_element: 'fitted: to 15 networks in latencies.csv'
  operators: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, which lists no Softmax for it; the rest is taken from the RK3588'
