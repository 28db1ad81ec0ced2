name: calibrated
description: µNPU on a PCIe card
clock_mhz: 800.0
cores: 2
precision_rates: {int16: 0.5}
efficiency: 0.0324
array: {dataflow: weight-stationary, rows: 16, columns: 16}
elements_per_cycle: {elementwise: 32.0, normalization: 8.0, softmax: 4.0}
sram_kib: 1024.0
sram_bytes_per_cycle: 128.0
io_on_chip: true
dram_bandwidth_gb_s: 12.8
flash_mib: 16.0
layer_overhead_cycles: 1000.0
inference_overhead_us: 10.0
layouts: [NHWC, NCHW]
operators: [convolution, matmul, recurrent, pooling, activation, elementwise, normalization, softmax, reduction,
  resize, Concat, Split, Slice, Pad, Tile, Expand, Transpose, DepthToSpace, SpaceToDepth]
limits:
  Conv:
    max_kernel: [7, 7]
    max_dilation: 2
    max_rank: 4
  pooling:
    max_kernel: [3, 3]
    max_dilation: 2
    max_rank: 4
max_rank: 6
fusion: [activation, scale, add, pad, concat]
host: {cycles_per_copied_element: 2.0, operator_overhead_us: 3.5, link_gb_s: 0.5}
energy: {mac_pj: 0.3, sram_pj_per_byte: 3.0, dram_pj_per_byte: 100.0, static_mw: 50.0}
accuracy: {evidence: measured, mean_error_percent: 3.7, worst_error_percent: 5.3, networks: 3}
calibration:
  efficiency: {start: 0.9, low: 0.02, high: 1.0}
  dram_bandwidth_gb_s: {start: 12.8, low: 0.64, high: 51.2}
  layer_overhead_cycles: {start: 1000.0, low: 1.0, high: 1000000.0}
  inference_overhead_us: {start: 10.0, low: 0.01, high: 10000.0}
provenance:
  array.columns: 'assumed: differs from systolic-32x32-ws'
  array.rows: 'assumed: differs from systolic-32x32-ws'
  clock_mhz: 'assumed: differs from systolic-32x32-ws'
  cores: 'assumed: differs from systolic-32x32-ws'
  device: 'assumed: a design point, not a chip; its array counts cycles as SCALE-Sim 3.0.0 does'
  dram_bandwidth_gb_s: 'fitted: to 3 network(s) in example.csv'
  efficiency: 'fitted: to 3 network(s) in example.csv'
  flash_mib: 'assumed: differs from systolic-32x32-ws'
  host.cycles_per_copied_element: 'assumed: differs from systolic-32x32-ws'
  host.link_gb_s: 'assumed: differs from systolic-32x32-ws'
  host.operator_overhead_us: 'assumed: differs from systolic-32x32-ws'
  io_on_chip: 'assumed: differs from systolic-32x32-ws'
  layer_overhead_cycles: 'assumed: differs from systolic-32x32-ws'
  layouts: 'assumed: differs from systolic-32x32-ws'
  limits.conv: 'assumed: differs from systolic-32x32-ws'
  limits.pooling: 'assumed: differs from systolic-32x32-ws'
  precision_rates.fp16: 'assumed: differs from systolic-32x32-ws'
  weight_buffer_kib: 'assumed: differs from systolic-32x32-ws'
