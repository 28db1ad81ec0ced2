name: stm32n6-small
description: Like ST's Neural-ART on the STM32N6570-DK; activations on chip, weights in flash
toolchain: ST Edge AI Core 2.0.0 and 3.0.0, with default options
clock_mhz: 1000.0
efficiency: 0.331
array:
  dataflow: channel-parallel
  input_channels: 36
  output_channels: 8
  reduction_steps:
  - {channels: 4, taps: 9}
  - {channels: 36}
  outputs_per_cycle: 1.77
depthwise: {channels: 32}
pooling: {channels: 8}
elements_per_cycle: {elementwise: 2.05, broadcast: 0.112}
sram_kib: 32
sram_bytes_per_cycle: 12.8
io_on_chip: true
dram_bandwidth_gb_s: 0.179
dram_mib: 32.0
weight_bandwidth_gb_s: 0.392
flash_mib: 128.0
channel_parameter_bytes: 24.0
layer_overhead_cycles: 5190.0
inference_overhead_us: 20.0
operators: [Conv, ConvTranspose, Gemm, MatMul, MaxPool, AveragePool, GlobalAveragePool, GlobalMaxPool, Relu, Clip,
  LeakyRelu, PRelu, Sigmoid, Tanh, HardSigmoid, HardSwish, Add, Sub, Sum, Mul, BatchNormalization, ReduceMean, resize,
  Concat, Split, Slice, Pad, Transpose, Gelu, Exp, Sqrt, Erf, Abs, Div, Pow, ReduceMax]
limits:
  convolution:
    max_kernel: [3, 6]
    constant_second_operand: true
  ConvTranspose: {constant_second_operand: true}
  pooling:
    max_kernel: [3, 3]
  matmul: {constant_second_operand: true}
  Div: {constant_second_operand: true}
  Pow: {constant_second_operand: true}
  reduction:
    axes: [height, width]
  resize:
    resizes:
    - modes: [nearest]
      coordinates: [asymmetric]
      roundings: [floor]
fusion: [activation, scale, add, pad, concat]
decompositions: [windows]
in_place: true
reorders: true
host:
  clock_mhz: 800.0
  macs_per_cycle: 1.0
  cycles_per_element: 8.0
  bandwidth_gb_s: 1.6
  handover_us: 10.0
  layouts: [NHWC]
accuracy:
  evidence: measured
  mean_error_percent: 10.8
  median_error_percent: 7.7
  worst_error_percent: 34.9
  networks: 20
  families: 7
  low_factor: 0.852
  high_factor: 1.22
  checked_on:
    precisions: [int8]
    features: [convolution, depthwise, gating, concat, resize, activations-off-chip]
    max_host_share: 0.17
    macs: [20221952, 8365617152]
    weight_bytes: [553544, 23983496]
    batch: [1, 1]
  seal: hw-d04239c7ef9f
calibration:
  weight_bandwidth_gb_s: {start: 0.3, low: 0.05, high: 0.4}
  efficiency: {start: 0.5, low: 0.05, high: 1.0}
  array.outputs_per_cycle: {start: 1.0, low: 0.1, high: 8.0}
  layer_overhead_cycles: {start: 10000.0, low: 100.0, high: 200000.0}
  dram_bandwidth_gb_s: {start: 0.3, low: 0.05, high: 0.4}
  elements_per_cycle.broadcast: {start: 0.2, low: 0.005, high: 8.0}
  elements_per_cycle.elementwise: {start: 2.0, low: 0.1, high: 16.0}
provenance:
  array: 'assumed: one arrangement of the published 288 MACs, four units of 72'
  array.outputs_per_cycle: 'fitted: to 20 networks in latencies.csv'
  channel_parameter_bytes: 'assumed: from the flash sizes in stm32ai-modelzoo, less the weights'
  clock_mhz: 'published: ST''s example runs the NPU in overdrive; the benchmark tables don''t state their clock'
  decompositions: 'assumed: ST''s list splits large windows; its 7 × 7 stems take 6 to 8 bytes of RAM for each output'
  device: 'assumed: not published; typical of such a design'
  dram_bandwidth_gb_s: 'fitted: to 20 networks in latencies.csv'
  dram_mib: 'assumed: the kit is sold with 256 Mbit of PSRAM'
  efficiency: 'fitted: to 20 networks in latencies.csv'
  elements_per_cycle.broadcast: 'fitted: empirical; to 20 networks in latencies.csv'
  elements_per_cycle.elementwise: 'fitted: to 20 networks in latencies.csv'
  flash_mib: 'assumed: the kit is sold with 1 Gbit of octal flash'
  host: 'assumed: a Cortex-M55'
  in_place: 'assumed: the RAM that ST''s model zoo reports is near the least that the networks can take'
  layer_overhead_cycles: 'fitted: to 20 networks in latencies.csv'
  limits: 'published: ST Edge AI Core, ST Neural-ART operator support, as quoted by public projects'
  limits.convolution.max_kernel: 'assumed: its 7 × 7 stems take the memory of 32-bit partial sums, so large kernels are split; into fewer pieces at a stride of 2'
  operators: 'published: ST Edge AI Core, ST Neural-ART operator support, as quoted by public projects'
  precision: 'published: ST Edge AI Core, ST Neural-ART operator support; the compiler takes 8-bit weights and activations'
  reorders: 'assumed: as in_place'
  sram_bytes_per_cycle: 'published: STMicroelectronics/STM32N6-GettingStarted-ImageClassification, stm32n6-app2_STM32N6570-DK.mpool, 8 bytes per 1.25 cycles, two banks at a time assumed'
  sram_kib: 'published: STMicroelectronics/STM32N6-GettingStarted-ImageClassification, stm32n6-app2_STM32N6570-DK.mpool, four banks of 448 KiB and one of 1024'
  weight_bandwidth_gb_s: 'fitted: to 20 networks in latencies.csv'
  weight_overlap: 'assumed: weights have stream engines of their own'
