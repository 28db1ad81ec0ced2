name: weight-stationary
description: A systolic array with a weight cache, behind a link to its host
toolchain: Our compiler 2.1
research_design: true
clock_mhz: 800
precision: int8
precision_rates: {int16: 0.5, w8a16: 0.6, w4a16: 0.7, fp16: 0.25}
vector_precision_rates: {w8a16: 0.3, fp16: 0.125}
efficiency: 0.85
array: {dataflow: weight-stationary, rows: 16, columns: 16, accumulators: 512, transposed_convolution: phases}
elements_per_cycle:
  {elementwise: 16, activation: 8, normalization: 2, softmax: 1, reduction: 4, resize: 6, movement: 32}
sram_kib: 24
sram_bytes_per_cycle: 16
weight_buffer_kib: 2
weight_cache_kib: 3
dram_bandwidth_gb_s: 1.6
dram_burst_cycles: 12
sram_burst_cycles: 3
dram_mib: 64
flash_mib: 0.01
weight_bandwidth_gb_s: 0.4
weight_overlap: 0.5
activation_overlap: 0.75
weight_coding_overhead_bits: 0.3
weight_spread: laplace
weight_padding_bits: 1
activation_compression: 1.25
channel_parameter_bytes: 8
channel_parameter_cycles: 6
layer_overhead_cycles: 300
softmax_overhead_cycles: 900
matmul_overhead_cycles: 150
inference_overhead_us: 12
wide_overhead_factor: 1.5
operators: [convolution, matmul, pooling, activation, elementwise, normalization, softmax, reduction, resize, movement]
max_rank: 5
fusion: [activation, scale, add, pool, chain, mish, concat]
layouts: [NCHW, NHWC]
host:
  clock_mhz: 1200
  macs_per_cycle: 2
  cycles_per_element: 3
  cycles_per_copied_element: 1.5
  bandwidth_gb_s: 0.8
  operator_overhead_us: 4
  handover_us: 25
  link_gb_s: 0.5
  layouts: [NCHW]
energy: {mac_pj: 0.4, sram_pj_per_byte: 1.5, dram_pj_per_byte: 80, static_mw: 30}
provenance:
  device: 'assumed: typical of such a design'
  clock_mhz: 'published: our data sheet'
  array: 'published: our data sheet'
  efficiency: 'fitted: to four networks'
  host.handover_us: 'fitted: empirical; to four networks'
accuracy: {evidence: measured, mean_error_percent: 6, networks: 4}
calibration:
  efficiency: {start: 0.8, low: 0.1, high: 1}
  dram_bandwidth_gb_s: {start: 1.6, low: 0.5, high: 3.2}
  layer_overhead_cycles: {start: 300, low: 10, high: 50000}
  sram_bytes_per_cycle: {start: 16, low: 4, high: 64}
  dram_burst_cycles: {start: 12, low: 1, high: 100}
  weight_bandwidth_gb_s: {start: 0.4, low: 0.1, high: 1}
  weight_cache_kib: {start: 3, low: 1, high: 8}
  weight_overlap: {start: 0.5, low: 0.1, high: 1}
  activation_overlap: {start: 0.5, low: 0.1, high: 1}
  weight_coding_overhead_bits: {start: 0.3, low: 0.01, high: 3}
  channel_parameter_cycles: {start: 6, low: 1, high: 50}
  inference_overhead_us: {start: 12, low: 1, high: 500}
