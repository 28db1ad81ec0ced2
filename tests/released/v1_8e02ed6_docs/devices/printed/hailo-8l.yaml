name: hailo-8l
description: Like the Hailo-8L, which is half a Hailo-8, on four lanes of PCIe Gen3
toolchain: Hailo Dataflow Compiler, as in the Hailo Model Zoo v2.18
clock_mhz: 400.0
cores: 256
precision_rates: {w8a16: 0.5, int16: 0.25}
efficiency: 0.56
array:
  dataflow: channel-parallel
  pixels: [1, 8]
  input_channels: 1
  output_channels: 8
depthwise:
  pixels: [1, 8]
  channels: 1
  cycles_per_tap: 9.8
elements_per_cycle: {elementwise: 0.143, movement: 0.0231}
pipeline: {controllers: 76.5, kib_per_controller: 1024.0, normalization_controllers: 8.0, stage_bytes_per_cycle: 7.44,
  normalization_elements_per_cycle: 0.888, fill_share: 0.38, controller_setup_us: 15.4, context_switch_us: 300.0}
sram_kib: 15460.0
dram_bandwidth_gb_s: 3.3
dram_mib: 4096.0
weight_bandwidth_gb_s: 7.04
inference_overhead_us: 50.0
layouts: [NHWC, NCHW]
operators: [convolution, matmul, recurrent, pooling, activation, elementwise, normalization, softmax, reduction,
  resize, movement]
max_rank: 6
fusion: [activation, scale, add, pad, silu, mish, rsqrt]
host: {clock_mhz: 2900.0, macs_per_cycle: 16.0, cycles_per_element: 2.0, bandwidth_gb_s: 10.0, link_gb_s: 1.25}
accuracy:
  evidence: measured
  mean_error_percent: 15.0
  median_error_percent: 9.8
  worst_error_percent: 59.8
  networks: 46
  families: 13
  low_factor: 0.774
  high_factor: 1.4
  classes:
  - features: []
    low_factor: 0.904
    high_factor: 1.11
    networks: 8
    max_host_share: 0.09
  - features: [attention, several-contexts]
    low_factor: 0.834
    high_factor: 1.59
    networks: 9
    max_host_share: 0.23
  - features: [attention, transformer, several-contexts]
    low_factor: 0.93
    high_factor: 1.68
    networks: 13
    max_host_share: 0.02
  - features: [several-contexts]
    low_factor: 0.754
    high_factor: 1.06
    networks: 16
    max_host_share: 0.33
  checked_on:
    precisions: [int8]
    features: [convolution, depthwise, convolution-3d, gating, concat, resize, attention, transformer, several-contexts]
    max_host_share: 0.33
    macs: [142394128, 128901632000]
    weight_bytes: [2326177, 88103170]
    batch: [1, 1]
    throughput_only: true
  seal: hw-6f8128b9df71
calibration:
  weight_bandwidth_gb_s: {start: 3.94, low: 1.0, high: 7.88}
  pipeline.controller_setup_us: {start: 10.0, low: 0.1, high: 200.0}
  efficiency: {start: 0.6, low: 0.1, high: 1.0}
  depthwise.cycles_per_tap: {start: 8.0, low: 1.0, high: 64.0}
  elements_per_cycle.elementwise: {start: 0.125, low: 0.01, high: 8.0}
  elements_per_cycle.movement: {start: 0.03, low: 0.001, high: 8.0}
  pipeline.stage_bytes_per_cycle: {start: 8.0, low: 1.0, high: 64.0}
  pipeline.normalization_elements_per_cycle: {start: 1.0, low: 0.1, high: 8.0}
  pipeline.fill_share: {start: 0.5, low: 0.05, high: 1.0}
provenance:
  array: 'assumed: not published; a core of 8 pixels by 8 output channels is the least that a layer can be given'
  clock_mhz: 'published: hailo-ai/hailort v4.23.0, user_config_common.h, whose highest setting it is'
  cores: 'published: 13 TOPS, community.hailo.ai/t/what-are-differences-between-hailo-8-and-hailo-8l/1675'
  depthwise: 'assumed: a depthwise layer has no second output channel to share an input with'
  depthwise.cycles_per_tap: 'fitted: to 46 networks in latencies.csv, on 3 devices at once'
  device: 'assumed: the default'
  dram_bandwidth_gb_s: 'assumed: it has no DRAM, so tensors wait in the host''s; PCIe Gen3 x4 less its packets'' overhead'
  dram_mib: 'assumed: 4 GB, of the host''s memory or of the module''s own, holds the contexts that are not loaded'
  efficiency: 'fitted: to 46 networks in latencies.csv, on 3 devices at once'
  elements_per_cycle.elementwise: 'fitted: to 46 networks in latencies.csv, on 3 devices at once'
  elements_per_cycle.movement: 'fitted: empirical; to 46 networks in latencies.csv, on 3 devices at once'
  fusion: 'assumed: a layer has an activation unit, and can add a second stream'
  host: 'assumed: one core of the Core i5-9400 that the Hailo Model Zoo names from v2.19 on'
  host.link_gb_s: 'assumed: chosen with the measurements in view; it limits only two networks, too few to fit it'
  inference_overhead_us: 'assumed: a driver call and an interrupt; it limits no measured network'
  layouts: 'assumed: the compiler takes inputs and outputs in the order that suits it, so little is converted'
  max_rank: 'assumed: Swin, which the Hailo Model Zoo runs, has tensors of rank 6'
  operators: 'assumed: the Hailo Model Zoo runs CNNs and transformers whole; no list of limits was found'
  pipeline.context_switch_us: 'assumed: not published, and the measurements can''t tell it from the controllers'' setup'
  pipeline.controller_setup_us: 'fitted: empirical; to 46 networks in latencies.csv, on 2 devices at once'
  pipeline.controllers: 'assumed: not published; searched with the measurements in view, by benchmarks/hailo_contexts.py'
  pipeline.fill_share: 'fitted: to 46 networks in latencies.csv, on 3 devices at once'
  pipeline.kib_per_controller: 'assumed: chosen with the measurements in view, to tell one context from several'
  pipeline.normalization_controllers: 'assumed: chosen with the measurements in view; a maximum or mean, a sum and a division, each in several steps'
  pipeline.normalization_elements_per_cycle: 'fitted: to 46 networks in latencies.csv, on 3 devices at once'
  pipeline.stage_bytes_per_cycle: 'fitted: to 46 networks in latencies.csv, on 3 devices at once'
  precision: 'published: hailo-ai/hailo_model_zoo v2.18, hailo_model_zoo/cfg/alls'
  precision_rates: 'assumed: model scripts can ask for 16-bit layers, and each doubled width halves the rate'
  sram_kib: 'assumed: not published; searched with the measurements in view, by benchmarks/hailo_contexts.py'
  weight_bandwidth_gb_s: 'fitted: empirical; to 46 networks in latencies.csv, on 2 devices at once'
