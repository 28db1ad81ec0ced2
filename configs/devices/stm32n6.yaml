name: stm32n6
description: Like ST's Neural-ART on the STM32N6570-DK; activations on chip, weights in flash
timing: tiled
compiled_by: st-edge-ai
clock_mhz: 1000.0
efficiency: 0.329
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
elements_per_cycle: {elementwise: 2.05, broadcast: 0.109}
sram_kib: 2816.0
sram_bytes_per_cycle: 12.8
io_on_chip: true
dram_bandwidth_gb_s: 0.179
dram_mib: 32.0
weight_bandwidth_gb_s: 0.39
flash_mib: 128.0
channel_parameter_bytes: 24.0
layer_overhead_cycles: 4620.0
inference_overhead_us: 20.0
host:
  clock_mhz: 800.0
  macs_per_cycle: 1.0
  cycles_per_element: 8.0
  bandwidth_gb_s: 1.6
  handover_us: 10.0
  layouts: [NHWC]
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
  device: 'assumed: not published; typical of such a design'
  dram_bandwidth_gb_s: 'fitted: to 20 networks in latencies.csv'
  dram_mib: 'assumed: the kit is sold with 256 Mbit of PSRAM'
  efficiency: 'fitted: to 20 networks in latencies.csv'
  elements_per_cycle.broadcast: 'fitted: empirical; to 20 networks in latencies.csv'
  elements_per_cycle.elementwise: 'fitted: to 20 networks in latencies.csv'
  flash_mib: 'assumed: the kit is sold with 1 Gbit of octal flash'
  host: 'assumed: a Cortex-M55'
  layer_overhead_cycles: 'fitted: to 20 networks in latencies.csv'
  precision: 'published: ST Edge AI Core, ST Neural-ART operator support; the compiler takes 8-bit weights and activations'
  sram_bytes_per_cycle: 'published: STMicroelectronics/STM32N6-GettingStarted-ImageClassification, stm32n6-app2_STM32N6570-DK.mpool, 8 bytes per 1.25 cycles, two banks at a time assumed'
  sram_kib: 'published: STMicroelectronics/STM32N6-GettingStarted-ImageClassification, stm32n6-app2_STM32N6570-DK.mpool, four banks of 448 KiB and one of 1024'
  weight_bandwidth_gb_s: 'fitted: to 20 networks in latencies.csv'
  weight_overlap: 'assumed: weights have stream engines of their own'
