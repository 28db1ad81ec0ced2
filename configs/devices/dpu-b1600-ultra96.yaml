name: dpu-b1600-ultra96
description: Like one AMD DPUCZDX8G B1600 core on the Ultra96 v1
class: soc
vendor: AMD
timing: tiled
compiled_by: xilinx-ai-sdk
clock_mhz: 287.0
array:
  dataflow: channel-parallel
  pixels: [8, 1]
  input_channels: 10
  output_channels: 10
  reduction_steps:
  - {channels: 10}
  - {channels: 3, taps: 3, max_channels: 3}
depthwise:
  pixels: [4, 1]
  channels: 10
elements_per_cycle: {elementwise: 10.0}
sram_kib: 480.0
weight_buffer_kib: 200.0
dram_bandwidth_gb_s: 2.64
dram_mib: 2048.0
channel_parameter_bytes: 1.0
layer_overhead_cycles: 3400.0
inference_overhead_us: 100.0
host: {macs_per_cycle: 2.0, cycles_per_element: 8.0}
pooling:
  pixels: [4, 1]
  channels: 10
  cycles_per_tap: 6.0
calibration:
  dram_bandwidth_gb_s: {start: 2.87, low: 0.5, high: 5.74}
provenance:
  activation_overlap: 'assumed: loading and saving have engines of their own'
  array: 'published: AMD PG338, Architecture of the DPUCZDX8G'
  array.reduction_steps: 'assumed: a thin first layer packs kernel taps into the idle channels'
  channel_parameter_bytes: 'assumed: an int8 bias'
  clock_mhz: 'published: Xilinx/Vitis-AI v1.4, models/AI-Model-Zoo/README.md'
  depthwise: 'published: DPUCZDX8G_ISA0_B1600_MAX'
  device: 'assumed: the default'
  dram_bandwidth_gb_s: 'fitted: to 5 networks in latencies.csv'
  dram_mib: 'assumed: the Ultra96 board is sold with 2 GB'
  elements_per_cycle: 'published: DPUCZDX8G_ISA0_B1600_MAX, for addition'
  host: 'assumed: one Cortex-A53 core running plain loops; an in-order core takes twice the cycles'
  inference_overhead_us: 'assumed: a driver call and an interrupt, as on the KV260'
  layer_overhead_cycles: 'assumed: about that of dpu-b4096-kv260'
  layouts: 'assumed: feature maps lie channels-last in DRAM'
  pooling: 'published: DPUCZDX8G_ISA0_B1600_MAX'
  pooling.cycles_per_tap: 'assumed: chosen with Inception in view, the only one of the five networks with many poolings'
  precision: 'published: Vitis AI 1.4 documentation'
  sram_kib: 'published: DPUCZDX8G_ISA0_B1600_MAX, 24 banks of 2048 words of 10 bytes'
  weight_buffer_kib: 'published: DPUCZDX8G_ISA0_B1600_MAX'
  weight_overlap: 'assumed: loading and saving have engines of their own'
