timing: tiled
compiled_by: rknn
clock_mhz: 1000.0
precision_rates: {fp16: 0.5}
on_one_core: [convolution-table, softmax]
array:
  dataflow: channel-parallel
  input_channels: 32
  reduction_steps:
  - {channels: 32}
  - {channels: 4, taps: 8, max_channels: 4}
  matmul_efficiency: 0.199
  activation_product_efficiency: 0.0242
depthwise: {channels: 32}
pooling: {channels: 16}
elements_per_cycle: {elementwise: 16.0, softmax: 1.0}
sram_kib: 384.0
activations_stay_on_chip: false
weight_overlap: 0.0
activation_overlap: 0.51
layer_overhead_cycles: 1000.0
inference_overhead_us: 100.0
layouts: [NC1HWC2]
host: {cycles_per_element: 2.0, bandwidth_gb_s: 10.0}
calibration:
  array.matmul_efficiency: {start: 0.5, low: 0.02, high: 1.0}
  array.activation_product_efficiency: {start: 0.1, low: 0.002, high: 1.0}
  activation_overlap: {start: 0.5, low: 0.01, high: 1.0}
provenance:
  activation_overlap: 'fitted: to 23 networks in latencies.csv, on 6 devices at once'
  array: 'assumed: one arrangement of the MACs that the vendor''s peak rate implies'
  array.activation_product_efficiency: 'fitted: empirical; to 23 networks in latencies.csv, on 6 devices at once'
  array.matmul_efficiency: 'fitted: empirical; to 23 networks in latencies.csv, on 6 devices at once'
  clock_mhz: 'published: airockchip/rknn_model_zoo, scaling_frequency.sh'
  device: 'assumed: not published; typical of such a design'
  layouts: 'published: jas-hacks.blogspot.com/2024/02/rk3588-reverse-engineering-rknn.html, for the RK3588'
  on_one_core: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2'
  precision_rates: 'published: RK3588 TRM, part 1, chapter 36'
  sram_kib: 'published: RK3588 TRM, part 1, chapter 36; assumed for the other chips'
  weight_overlap: 'assumed: the measurements fit best when a layer''s weights load before it computes'
