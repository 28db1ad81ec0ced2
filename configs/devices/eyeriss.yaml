name: eyeriss
description: Like MIT's Eyeriss, a row-stationary 65 nm test chip
class: research
vendor: MIT
timing: tiled
clock_mhz: 200.0
precision: int16
array: {dataflow: row-stationary, rows: 12, columns: 14, accumulators: 49152, inputs_per_cycle: 1.0}
elements_per_cycle: {elementwise: 4.0}
sram_kib: 108.0
weight_buffer_kib: 73.5
activations_stay_on_chip: false
dram_bandwidth_gb_s: 0.48
weight_overlap: 0.75
activation_overlap: 0.0
activation_compression: 1.5
channel_parameter_bytes: 2.0
layer_overhead_cycles: 10000.0
layouts: [NCHW]
operators: [Conv, Relu]
limits:
  Conv:
    max_kernel: [12, 32]
    max_stride: [4, 12]
    max_channels: 1024
    constant_weights: true
host:
  layouts: [NCHW]
energy: {mac_pj: 3.4, static_mw: 199.0}
provenance:
  activation_compression: 'published: ISSCC 2016 poster, run-length coding saves 1.2 to 1.9 times'
  activation_overlap: 'published: JSSC 2017, the array stalls while feature maps move'
  activations_stay_on_chip: 'assumed: the chip is set up for one layer at a time'
  array: 'published: JSSC 2017'
  array.accumulators: 'assumed: partial sums may fill 96 KiB of the shared buffer'
  array.inputs_per_cycle: 'assumed: one word a cycle from the shared buffer'
  channel_parameter_bytes: 'assumed: a 16-bit bias'
  clock_mhz: 'published: Chen, Krishna, Emer and Sze, IEEE JSSC 52(1), 2017'
  device: 'assumed: the default'
  dram_bandwidth_gb_s: 'published: JSSC 2017, 64 bits at 60 MHz'
  elements_per_cycle: 'assumed: one 64-bit word per cycle'
  energy: 'assumed: the two values that give JSSC 2017''s chip power on AlexNet (278 mW) and VGG-16 (236 mW)'
  fusion: 'assumed: ReLU is applied on the way out'
  host: 'assumed: a small application processor; the test chip has no host of its own'
  layer_overhead_cycles: 'assumed: half of the 0.1 ms that JSSC 2017 gives as the most'
  layouts: 'assumed: the dataflow reads whole rows of one channel'
  limits: 'published: JSSC 2017 and the ISSCC 2016 poster'
  operators: 'published: JSSC 2017'
  precision: 'published: the authors'' ISSCC 2016 poster'
  sram_kib: 'published: JSSC 2017'
  weight_buffer_kib: 'published: JSSC 2017, 224 weights in each of 168 processing elements'
  weight_overlap: 'assumed: mostly hidden, as the paper counts stalls for feature maps only; picked with its AlexNet figures in view'
