class: soc
vendor: AMD
timing: tiled
clock_mhz: 300.0
array:
  dataflow: channel-parallel
  pixels: [8, 1]
  input_channels: 16
  output_channels: 16
  reduction_steps:
  - {channels: 16}
  - {channels: 4, taps: 4, max_channels: 4}
depthwise:
  pixels: [4, 1]
  channels: 16
pooling:
  pixels: [4, 1]
  channels: 16
sram_kib: 512.0
weight_buffer_kib: 512.0
dram_mib: 4096.0
channel_parameter_bytes: 1.0
inference_overhead_us: 100.0
host: {clock_mhz: 1333.0, macs_per_cycle: 2.0, cycles_per_element: 8.0}
provenance:
  activation_overlap: 'assumed: loading and saving have engines of their own'
  array: 'published: AMD PG338, Architecture of the DPUCZDX8G'
  array.reduction_steps: 'assumed: a thin first layer packs kernel taps into the idle channels'
  channel_parameter_bytes: 'assumed: an int8 bias'
  depthwise: 'published: Xilinx/Vitis-AI v2.5, target_factory, DPUCZDX8G_ISA0_B4096_MAX_BG2'
  device: 'assumed: the default'
  dram_mib: 'published: AMD DS987, Kria K26 SOM data sheet'
  host: 'assumed: one Cortex-A53 core running plain loops; an in-order core takes twice the cycles'
  inference_overhead_us: 'assumed: a driver call and an interrupt'
  layouts: 'assumed: feature maps lie channels-last in DRAM'
  pooling: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2'
  precision: 'published: Vitis AI 1.4 documentation'
  sram_kib: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2, 16 banks of 2048 words of 16 bytes'
  weight_buffer_kib: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2'
  weight_overlap: 'assumed: loading and saving have engines of their own'
