name: edge-tpu
description: Like the Edge TPU on the Coral Dev Board; weights that miss its cache cross a slow link
toolchain: Edge TPU Compiler 16, without the flag -a
clock_mhz: 488.0
efficiency: 0.38
array:
  dataflow: channel-parallel
  pixels: [4, 4]
  input_channels: 4
  output_channels: 64
depthwise:
  pixels: [4, 4]
  channels: 64
pooling:
  pixels: [4, 4]
  channels: 64
elements_per_cycle: {elementwise: 256.0, softmax: 1.0}
sram_kib: 8192.0
weight_cache_kib: 7168.0
dram_bandwidth_gb_s: 0.411
dram_mib: 1024.0
weight_overlap: 0.0
activation_overlap: 0.0
layer_overhead_cycles: 2000.0
inference_overhead_us: 156.0
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  PRelu, Sigmoid, Tanh, Add, Sub, Sum, Mul, BatchNormalization, ReduceMean, resize, Concat, Split, Slice, Pad, Softmax,
  Min, Max, ReduceMax, ReduceMin, Transpose]
limits:
  convolution: {equal_dilation: true, max_rank: 4, max_batch: 1, constant_weights: true}
  pooling: {max_dilation: 1, max_rank: 4, max_batch: 1}
  matmul: {max_rows: 1, constant_weights: true}
  Softmax: {max_rows: 1, max_axis_length: 16000}
  Slice: {max_step: 1}
  Split:
    axes: [channels, height, width]
  resize:
    resizes:
    - modes: [nearest, linear]
max_rank: 3
max_partitions: 1
fusion: [activation, scale, pad, concat, rsqrt]
decompositions: [normalization]
host:
  clock_mhz: 1500.0
  handover_us: 300.0
  layouts: [NHWC]
energy: {static_mw: 2000.0}
accuracy:
  evidence: measured
  mean_error_percent: 2.3
  median_error_percent: 2.4
  worst_error_percent: 4.8
  networks: 5
  families: 4
  low_factor: 0.832
  high_factor: 1.18
  checked_on:
    precisions: [int8]
    features: [convolution, depthwise, concat]
    max_host_share: 0.0
    macs: [568741376, 19632062464]
    weight_bytes: [4257892, 143711328]
    batch: [1, 1]
  seal: hw-7f0c1130aad7
calibration:
  dram_bandwidth_gb_s: {start: 0.4, low: 0.1, high: 0.5}
  efficiency: {start: 0.5, low: 0.05, high: 1.0}
  inference_overhead_us: {start: 500.0, low: 10.0, high: 10000.0}
provenance:
  clock_mhz: 'assumed: with 4096 MACs, it gives the 4 TOP/s of coral.ai/docs/edgetpu/benchmarks'
  decompositions: 'assumed: a converter spells normalisation with operators that are all in the list'
  device: 'assumed: not published; typical of such a design'
  dram_bandwidth_gb_s: 'fitted: to 5 networks in latencies.csv'
  dram_mib: 'assumed: the smaller Dev Board is sold with 1 GB'
  efficiency: 'fitted: to 5 networks in latencies.csv'
  energy: 'published: coral.ai/docs/edgetpu/benchmarks gives 2 W at the peak rate, so this is an upper bound'
  host: 'assumed: one Cortex-A53 core'
  inference_overhead_us: 'fitted: to 5 networks in latencies.csv'
  limits: 'published: coral.ai/docs/edgetpu/models-intro, as quoted by public projects'
  limits.pooling: 'assumed: TensorFlow Lite has no dilated pooling'
  limits.resize: 'assumed: TensorFlow Lite has no cubic Resize'
  max_partitions: 'published: github.com/google-coral/edgetpu, issue 461'
  max_rank: 'published: coral.ai/docs/edgetpu/models-intro, as quoted by public projects'
  operators: 'assumed: coral.ai/docs/edgetpu/models-intro, as quoted by public projects, and Min and Max besides'
  sram_kib: 'published: about 8 MB, by a third party, x2q.net/post/google-coral-edge-tpu-experiments-2026'
  weight_cache_kib: 'assumed: the on-chip memory, less 1 MiB for activations'
  weight_overlap: 'assumed: the array waits while the link is busy'
