# Every key that has no effect beside `blocks`.
extends: ../complete/blocks.yaml
array:
  accumulators: 64
  matmul_outputs_per_cycle: 0.1
  matmul_efficiency: 0.1
  activation_product_efficiency: 0.1
  packs_groups: true
weight_buffer_kib: 1
dram_burst_cycles: 50
sram_burst_cycles: 10
channel_parameter_cycles: 30
softmax_overhead_cycles: 5000
matmul_overhead_cycles: 5000
on_one_core: [softmax]
vector_precision_rates: {int16: 0.1}
elements_per_cycle: {broadcast: 0.1, fused: 0.1, interpolation: 0.1, table: 0.1}
