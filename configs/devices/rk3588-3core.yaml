name: rk3588-3core
description: Like all three NPU cores of Rockchip's RK3588, working on one model
family: rk3588
compiled_by: rkllm
vendor_compiler: {name: rknn, target: rk3588}
cores: 3
array: {matmul_outputs_per_cycle: 0.25, matmul_efficiency: 0.25}
matmul_overhead_cycles: 30000.0
work_rates:
  convolution: {int8: 1.0, fp16: 0.997}
  pointwise: {int8: 1.0, fp16: 0.999}
  first-layer: {int8: 1.0, fp16: 0.997}
  depthwise: {int8: 0.995, fp16: 0.998}
  grouped: {int8: 0.998, fp16: 1.0}
  dilated: {int8: 0.998, fp16: 1.0}
  convolution-3d: {int8: 0.989, fp16: 1.0}
  matrix-product: {int8: 0.854, fp16: 1.0}
  matrix-vector: {int8: 0.961, fp16: 0.986}
  attention: {int8: 0.926, fp16: 0.935}
  recurrent: {int8: 1.19, fp16: 1.15}
  output-stage: {int8: 1.33, fp16: 1.12}
  product-outputs: {int8: 0.953, fp16: 0.849}
  gathering: {int8: 1.33, fp16: 1.12}
  fused-add: {int8: 1.33, fp16: 1.12}
  table: {int8: 1.44, fp16: 0.844}
  elementwise: {int8: 1.31, fp16: 1.11}
  broadcast: {int8: 1.32, fp16: 1.12}
  thin: {int8: 1.33, fp16: 1.12}
  softmax: {int8: 1.21, fp16: 1.22}
  normalization: {int8: 1.34, fp16: 1.14}
  reduction: {int8: 1.33, fp16: 1.12}
  pooling: {int8: 1.31, fp16: 1.09}
  nearest-resize: {int8: 1.29, fp16: 1.09}
  bilinear-resize: {int8: 1.32, fp16: 1.12}
  transpose: {int8: 1.29, fp16: 1.1}
  pixel-shuffle: {int8: 1.33, fp16: 1.12}
  copy: {int8: 1.28, fp16: 1.02}
  conversion: 1.06
  stream: {int8: 1.33, fp16: 1.12}
  weights: {int8: 0.897, fp16: 1.0}
  activations: {int8: 1.0, fp16: 0.852}
  context-setup: 1.15
  layer-overhead: 1.14
  product-overhead: {int8: 1.28, fp16: 1.18}
  inference-overhead: 1.17
  host-products: 1.12
  host-elements: 0.83
  handover: 1.29
provenance:
  array.matmul_efficiency: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  array.matmul_outputs_per_cycle: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  cores: 'published: RK3588 TRM, part 1, chapter 36; that RKLLM uses all three is assumed'
  matmul_overhead_cycles: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
