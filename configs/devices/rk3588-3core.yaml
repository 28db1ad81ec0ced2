name: rk3588-3core
description: Like all three NPU cores of Rockchip's RK3588, working on one model
family: rk3588
compiled_by: rkllm
vendor_compiler: {name: rknn, target: rk3588}
cores: 3
array: {matmul_outputs_per_cycle: 0.25, matmul_efficiency: 0.25}
matmul_overhead_cycles: 30000.0
work_rates:
  convolution-3d: {int8: 0.995, fp16: 0.997}
  matrix-product: {int8: 0.884, fp16: 1.0}
  matrix-vector: {int8: 0.973, fp16: 0.995}
  attention: {int8: 0.916, fp16: 0.915}
  recurrent: {int8: 1.18, fp16: 1.14}
  output-stage: {int8: 1.28, fp16: 1.13}
  product-outputs: {int8: 0.874, fp16: 0.811}
  gathering: {int8: 1.28, fp16: 1.13}
  fused-add: {int8: 1.28, fp16: 1.13}
  table: {int8: 1.33, fp16: 0.849}
  elementwise: {int8: 1.25, fp16: 1.11}
  broadcast: {int8: 1.28, fp16: 1.12}
  thin: {int8: 1.28, fp16: 1.13}
  softmax: {int8: 1.23, fp16: 1.24}
  normalization: {int8: 1.29, fp16: 1.13}
  reduction: {int8: 1.28, fp16: 1.13}
  pooling: {int8: 1.28, fp16: 1.1}
  nearest-resize: {int8: 1.26, fp16: 1.1}
  bilinear-resize: {int8: 1.27, fp16: 1.11}
  transpose: {int8: 1.27, fp16: 1.11}
  pixel-shuffle: {int8: 1.28, fp16: 1.13}
  copy: {int8: 1.29, fp16: 1.09}
  conversion: 1.19
  weights: {int8: 0.901, fp16: 1.0}
  activations: {int8: 1.0, fp16: 0.801}
  spills: {int8: 1.0, fp16: 0.987}
  sram: {int8: 1.0, fp16: 0.99}
  layer-overhead: 1.13
  product-overhead: {int8: 1.26, fp16: 1.17}
  inference-overhead: 1.15
  host-products: 0.976
  host-elements: 0.511
  handover: 1.25
provenance:
  array.matmul_efficiency: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  array.matmul_outputs_per_cycle: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  cores: 'published: RK3588 TRM, part 1, chapter 36; that RKLLM uses all three is assumed'
  matmul_overhead_cycles: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
