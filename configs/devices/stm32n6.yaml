name: stm32n6
description: Like ST's Neural-ART on the STM32N6570-DK; activations on chip, weights in flash
class: microcontroller
vendor: ST
timing: tiled
compiled_by: st-edge-ai
clock_mhz: 1000.0
efficiency: 0.4
array:
  dataflow: channel-parallel
  input_channels: 36
  output_channels: 8
  reduction_steps:
  - {channels: 4, taps: 9}
  - {channels: 36}
  outputs_per_cycle: 4.0
depthwise: {channels: 32}
pooling: {channels: 8}
elements_per_cycle: {elementwise: 2.0, broadcast: 0.1}
sram_kib: 2816.0
sram_bytes_per_cycle: 12.8
io_on_chip: true
dram_bandwidth_gb_s: 0.2
dram_mib: 32.0
weight_bandwidth_gb_s: 0.4
flash_mib: 128.0
channel_parameter_bytes: 24.0
layer_overhead_cycles: 5000.0
inference_overhead_us: 20.0
host:
  clock_mhz: 800.0
  macs_per_cycle: 1.0
  cycles_per_element: 8.0
  bandwidth_gb_s: 1.6
  handover_us: 10.0
  layouts: [NHWC]
engine_overlap: 0.0
work_rates: {convolution: 0.805, pointwise: 0.797, first-layer: 0.834, depthwise: 0.734, grouped: 0.826, dilated: 0.814,
  transposed: 0.818, convolution-3d: 0.814, matrix-product: 0.814, matrix-vector: 0.814, attention: 0.814, recurrent: 0.892,
  output-stage: 0.858, product-outputs: 0.832, gathering: 0.832, fused-add: 0.873, table: 0.832, elementwise: 0.825,
  broadcast: 1.18, thin: 0.832, softmax: 0.832, normalization: 0.832, reduction: 0.832, pooling: 0.858, nearest-resize: 0.505,
  bilinear-resize: 0.832, transpose: 0.832, pixel-shuffle: 0.832, copy: 0.74, conversion: 0.796, weights: 0.921,
  activations: 0.821, spills: 0.248, sram: 0.776, link: 0.776, layer-overhead: 1.1, product-overhead: 0.892, inference-overhead: 0.915,
  host-products: 0.869, host-elements: 1.05, handover: 0.87}
provenance:
  array: 'assumed: one arrangement of the published 288 MACs, four units of 72'
  array.outputs_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  channel_parameter_bytes: 'assumed: from the flash sizes in stm32ai-modelzoo, less the weights'
  clock_mhz: 'published: ST''s example runs the NPU in overdrive; the benchmark tables don''t state their clock'
  device: 'assumed: not published; typical of such a design'
  dram_bandwidth_gb_s: 'assumed: a prior of half the 2 bytes per 5 cycles that ST''s compiler assumes for the PSRAM'
  dram_mib: 'assumed: the kit is sold with 256 Mbit of PSRAM'
  efficiency: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle.broadcast: 'assumed: a prior; squeeze-and-excite gates are this slow, and take 16 bytes of RAM for each element'
  elements_per_cycle.elementwise: 'assumed: a prior, which `work_rates` corrects'
  engine_overlap: 'assumed: the measurements fit best when the times of the engines add up'
  flash_mib: 'assumed: the kit is sold with 1 Gbit of octal flash'
  host: 'assumed: a Cortex-M55'
  layer_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  precision: 'published: ST Edge AI Core, ST Neural-ART operator support; the compiler takes 8-bit weights and activations'
  sram_bytes_per_cycle: 'published: STMicroelectronics/STM32N6-GettingStarted-ImageClassification, stm32n6-app2_STM32N6570-DK.mpool, 8 bytes per 1.25 cycles, two banks at a time assumed'
  sram_kib: 'published: STMicroelectronics/STM32N6-GettingStarted-ImageClassification, stm32n6-app2_STM32N6570-DK.mpool, four banks of 448 KiB and one of 1024'
  weight_bandwidth_gb_s: 'published: the peak of the octal flash at 200 MHz, double data rate'
  weight_overlap: 'assumed: weights have stream engines of their own'
  work_rates: 'fitted: to 27 networks in latencies.csv'
