name: systolic-32x32-ws
description: A generic 32 × 32 weight-stationary systolic array with a vector unit
clock_mhz: 1000.0
precision_rates: {int16: 0.5, fp16: 0.5}
array: {dataflow: weight-stationary, rows: 32, columns: 32}
elements_per_cycle: {elementwise: 32.0, normalization: 8.0, softmax: 4.0}
sram_kib: 1024.0
sram_bytes_per_cycle: 128.0
weight_buffer_kib: 512.0
dram_bandwidth_gb_s: 12.8
layer_overhead_cycles: 200.0
inference_overhead_us: 10.0
operators: [convolution, matmul, recurrent, pooling, activation, elementwise, normalization, softmax, reduction,
  resize, Concat, Split, Slice, Pad, Tile, Expand, Transpose, DepthToSpace, SpaceToDepth]
max_rank: 6
fusion: [activation, scale, add, pad, concat]
energy: {mac_pj: 0.3, sram_pj_per_byte: 3.0, dram_pj_per_byte: 100.0, static_mw: 50.0}
provenance:
  device: 'assumed: a design point, not a chip; its array counts cycles as SCALE-Sim 3.0.0 does'
