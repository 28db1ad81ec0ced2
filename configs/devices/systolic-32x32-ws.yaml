name: systolic-32x32-ws
description: A generic 32 × 32 weight-stationary systolic array with a vector unit
class: research
timing: tiled
clock_mhz: 1000
precision: int8
precision_rates:
  w4a16: 0.5
  int16: 0.5
  fp16: 0.5
array:
  dataflow: weight-stationary
  rows: 32
  columns: 32
elements_per_cycle:
  elementwise: 32
  normalization: 8
  softmax: 4
sram_kib: 1024
sram_bytes_per_cycle: 128
weight_buffer_kib: 512
dram_bandwidth_gb_s: 12.8
layer_overhead_cycles: 200
inference_overhead_us: 10
layouts:
- NHWC
operators:
- convolution
- matmul
- recurrent
- pooling
- activation
- elementwise
- normalization
- softmax
- reduction
- resize
- Concat
- Split
- Slice
- Pad
- Tile
- Expand
- Transpose
- DepthToSpace
- SpaceToDepth
max_rank: 6
fusion:
- activation
- scale
- add
- pad
- concat
energy:
  mac_pj: 0.3
  sram_pj_per_byte: 3
  dram_pj_per_byte: 100
  static_mw: 50
provenance:
  device: 'assumed: a design point, not a chip; its array counts cycles as SCALE-Sim
    3.0.0 does'
