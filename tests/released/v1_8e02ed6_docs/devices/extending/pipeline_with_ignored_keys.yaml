# Keys that have no effect on a stage.
extends: ../complete/pipeline.yaml
array:
  accumulators: 64
  outputs_per_cycle: 0.1
  matmul_outputs_per_cycle: 0.1
  matmul_efficiency: 0.1
  activation_product_efficiency: 0.1
  packs_groups: true
weight_buffer_kib: 1
weight_cache_kib: 64
cascades: true
weight_overlap: 0.1
activation_overlap: 0.1
layer_overhead_cycles: 5000
elements_per_cycle: {table: 0.1}
on_one_core: [softmax]
vector_precision_rates: {int8: 0.1}
