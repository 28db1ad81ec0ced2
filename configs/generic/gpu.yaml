# In a `LayoutPlan`, the name "gpu" means this device, and "cpu" means its host.
name: gpu
description: A generic embedded GPU beside a generic CPU
timing: tiled
clock_mhz: 1000
precision: fp16
array: {dataflow: channel-parallel, pixels: [4, 8], input_channels: 4, output_channels: 8}
depthwise: {pixels: [4, 8], channels: 8}
elements_per_cycle: {elementwise: 128}
sram_kib: 512
dram_bandwidth_gb_s: 25
layer_overhead_cycles: 5000
layouts: [NCHW]
operators: [convolution, matmul, pooling, activation, elementwise, normalization, softmax, reduction, resize, movement]
max_rank: 8
host: {layouts: [NHWC]}
provenance:
  device: "assumed: a design point, not a chip"
