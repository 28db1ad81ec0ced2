name: weight-stationary
description: A systolic array with a weight cache, behind a link to its host
research_design: true
toolchain: Our compiler 2.1
clock_mhz: 800.0
precision_rates: {int16: 0.5, w8a16: 0.6, w4a16: 0.7, fp16: 0.25}
vector_precision_rates: {w8a16: 0.3, fp16: 0.125}
efficiency: 0.85
array: {dataflow: weight-stationary, rows: 16, columns: 16, accumulators: 512}
elements_per_cycle: {elementwise: 16.0, activation: 8.0, normalization: 2.0, softmax: 1.0, reduction: 4.0, resize: 6.0,
  movement: 32.0}
sram_kib: 24.0
sram_bytes_per_cycle: 16.0
sram_burst_cycles: 3.0
weight_buffer_kib: 2.0
weight_cache_kib: 3.0
dram_bandwidth_gb_s: 1.6
dram_burst_cycles: 12.0
dram_mib: 64.0
weight_bandwidth_gb_s: 0.4
flash_mib: 0.01
weight_overlap: 0.5
activation_overlap: 0.75
weight_coding_overhead_bits: 0.3
weight_padding_bits: 1.0
activation_compression: 1.25
channel_parameter_bytes: 8.0
channel_parameter_cycles: 6.0
layer_overhead_cycles: 300.0
softmax_overhead_cycles: 900.0
matmul_overhead_cycles: 150.0
inference_overhead_us: 12.0
wide_overhead_factor: 1.5
layouts: [NCHW, NHWC]
operators: [convolution, matmul, pooling, activation, elementwise, normalization, softmax, reduction, resize, movement]
max_rank: 5
fusion: [activation, scale, add, pool, chain, mish, concat]
host:
  macs_per_cycle: 2.0
  cycles_per_element: 3.0
  cycles_per_copied_element: 1.5
  bandwidth_gb_s: 0.8
  operator_overhead_us: 4.0
  handover_us: 25.0
  link_gb_s: 0.5
  layouts: [NCHW]
energy: {mac_pj: 0.4, sram_pj_per_byte: 1.5, dram_pj_per_byte: 80.0, static_mw: 30.0}
accuracy:
  evidence: measured
  mean_error_percent: 6.0
  networks: 4
  checked_on:
    precisions: [int8]
  seal: hw-63b81aca1658
calibration:
  efficiency: {start: 0.8, low: 0.1, high: 1.0}
  dram_bandwidth_gb_s: {start: 1.6, low: 0.5, high: 3.2}
  layer_overhead_cycles: {start: 300.0, low: 10.0, high: 50000.0}
  sram_bytes_per_cycle: {start: 16.0, low: 4.0, high: 64.0}
  dram_burst_cycles: {start: 12.0, low: 1.0, high: 100.0}
  weight_bandwidth_gb_s: {start: 0.4, low: 0.1, high: 1.0}
  weight_cache_kib: {start: 3.0, low: 1.0, high: 8.0}
  weight_overlap: {start: 0.5, low: 0.1, high: 1.0}
  activation_overlap: {start: 0.5, low: 0.1, high: 1.0}
  weight_coding_overhead_bits: {start: 0.3, low: 0.01, high: 3.0}
  channel_parameter_cycles: {start: 6.0, low: 1.0, high: 50.0}
  inference_overhead_us: {start: 12.0, low: 1.0, high: 500.0}
provenance:
  array: 'published: our data sheet'
  clock_mhz: 'published: our data sheet'
  device: 'assumed: typical of such a design'
  efficiency: 'fitted: to four networks'
  host.handover_us: 'fitted: empirical; to four networks'
