class: soc
vendor: Rockchip
timing: tiled
compiled_by: rknn
clock_mhz: 1000.0
precision_rates: {fp16: 0.5}
on_one_core: [convolution-table]
array: {dataflow: channel-parallel, input_channels: 32, pixel_run: 16, min_block_cycles: 4, transposed_convolution: zero-insertion}
depthwise: {channels: 64}
pooling: {channels: 16}
elements_per_cycle: {elementwise: 16.0, softmax: 0.4, table: 5.0}
sram_kib: 384.0
activations_stay_on_chip: false
weight_overlap: 0.0
activation_overlap: 0.4
layer_overhead_cycles: 1000.0
inference_overhead_us: 100.0
layouts: [NC1HWC2]
host: {bandwidth_gb_s: 10.0}
on_several_cores: [Conv, Gemm, MatMul, Add, Mul]
known_work: [convolution, pointwise, first-layer, depthwise, grouped, dilated, transposed]
provenance:
  activation_overlap: 'assumed: chosen with the measurements in view'
  array: 'published: the cycles in the layer tables of RKNN-Toolkit2 2.3.2'
  clock_mhz: 'published: airockchip/rknn_model_zoo, scaling_frequency.sh'
  depthwise: 'published: the cycles in the layer tables of RKNN-Toolkit2 2.3.2'
  device: 'assumed: not published; typical of such a design'
  elements_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  known_work: 'published: the cycles in the layer tables of RKNN-Toolkit2 2.3.2'
  layouts: 'published: jas-hacks.blogspot.com/2024/02/rk3588-reverse-engineering-rknn.html, for the RK3588'
  on_one_core: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2'
  on_several_cores: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2; a matrix product runs as a Conv'
  precision_rates: 'published: RK3588 TRM, part 1, chapter 36'
  sram_kib: 'published: RK3588 TRM, part 1, chapter 36; assumed for the other chips'
  weight_overlap: 'assumed: the measurements fit best when a layer''s weights load before it computes'
