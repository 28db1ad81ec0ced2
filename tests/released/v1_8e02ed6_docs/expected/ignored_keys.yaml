extending/blocks_added.yaml: [on_one_core, array.matmul_efficiency, array.activation_product_efficiency, elements_per_cycle.table]
extending/blocks_with_ignored_keys.yaml: [array.accumulators, dram_burst_cycles, sram_burst_cycles, channel_parameter_cycles,
  elements_per_cycle.broadcast, elements_per_cycle.fused, elements_per_cycle.interpolation, weight_buffer_kib, softmax_overhead_cycles,
  matmul_overhead_cycles, on_one_core, vector_precision_rates, array.packs_groups, array.matmul_outputs_per_cycle,
  array.matmul_efficiency, array.activation_product_efficiency, elements_per_cycle.table]
extending/pipeline_added.yaml: [array.outputs_per_cycle, sram_bytes_per_cycle, io_on_chip, layer_overhead_cycles,
  in_place]
extending/pipeline_with_ignored_keys.yaml: [array.outputs_per_cycle, weight_cache_kib, weight_overlap, activation_overlap,
  layer_overhead_cycles, cascades, weight_buffer_kib, on_one_core, vector_precision_rates, array.packs_groups, array.matmul_outputs_per_cycle,
  array.matmul_efficiency, array.activation_product_efficiency, elements_per_cycle.table]
