name: rk3576-2core
description: Like both NPU cores of Rockchip's RK3576, working on one model
family: rk3576
compiled_by: rkllm
vendor_compiler: {name: rknn, target: rk3576}
cores: 2
array: {matmul_outputs_per_cycle: 0.25, matmul_efficiency: 0.25}
matmul_overhead_cycles: 30000.0
work_rates:
  convolution-3d: {int8: 0.883, fp16: 0.893, w4a16: 0.805}
  matrix-product: {int8: 0.795, fp16: 0.908, w4a16: 0.727}
  matrix-vector: {int8: 0.864, fp16: 0.892, w4a16: 0.797}
  attention: {int8: 0.821, fp16: 0.829, w4a16: 0.754}
  recurrent: {int8: 0.905, fp16: 0.877, w4a16: 0.853}
  output-stage: {int8: 0.781, fp16: 0.685, w4a16: 0.731}
  product-outputs: {int8: 0.51, fp16: 0.472, w4a16: 0.488}
  gathering: {int8: 0.781, fp16: 0.685, w4a16: 0.731}
  fused-add: {int8: 0.781, fp16: 0.685, w4a16: 0.731}
  table: {int8: 0.805, fp16: 0.512, w4a16: 0.65}
  elementwise: {int8: 0.763, fp16: 0.673, w4a16: 0.718}
  broadcast: {int8: 0.78, fp16: 0.684, w4a16: 0.731}
  thin: {int8: 0.781, fp16: 0.685, w4a16: 0.731}
  softmax: {int8: 0.681, fp16: 0.69, w4a16: 0.676}
  normalization: {int8: 0.786, fp16: 0.69, w4a16: 0.736}
  reduction: {int8: 0.781, fp16: 0.685, w4a16: 0.731}
  pooling: {int8: 0.781, fp16: 0.671, w4a16: 0.725}
  nearest-resize: {int8: 0.765, fp16: 0.668, w4a16: 0.716}
  bilinear-resize: {int8: 0.772, fp16: 0.678, w4a16: 0.724}
  transpose: {int8: 0.77, fp16: 0.676, w4a16: 0.722}
  pixel-shuffle: {int8: 0.781, fp16: 0.685, w4a16: 0.731}
  copy: {int8: 0.784, fp16: 0.665, w4a16: 0.722}
  conversion: 0.729
  weights: {int8: 0.86, fp16: 0.956, w4a16: 0.835}
  activations: {int8: 0.929, fp16: 0.761, w4a16: 0.831}
  spills: {int8: 0.935, fp16: 0.93, w4a16: 0.917}
  sram: {int8: 0.936, fp16: 0.933, w4a16: 0.92}
  link: 0.94
  layer-overhead: 0.864
  product-overhead: {int8: 0.954, fp16: 0.887, w4a16: 0.83}
  inference-overhead: 0.884
  host-products: 0.782
  host-elements: 0.684
provenance:
  array.matmul_efficiency: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  array.matmul_outputs_per_cycle: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  cores: 'assumed: the vendor''s table names a single core, and RKLLM is taken to use two'
  matmul_overhead_cycles: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
