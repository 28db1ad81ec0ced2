name: rk3588-3core
description: Like all three NPU cores of Rockchip's RK3588, working on one model
family: rk3588
compiled_by: rkllm
vendor_compiler: {name: rknn, target: rk3588}
cores: 3
array: {matmul_outputs_per_cycle: 0.25, matmul_efficiency: 0.25}
matmul_overhead_cycles: 30000.0
work_rates:
  convolution-3d: {int8: 0.998, fp16: 0.997}
  matrix-product: {int8: 0.887, fp16: 1.0}
  matrix-vector: {int8: 0.976, fp16: 0.995}
  attention: {int8: 0.928, fp16: 0.925}
  recurrent: {int8: 1.18, fp16: 1.15}
  output-stage: {int8: 1.29, fp16: 1.13}
  product-outputs: {int8: 0.885, fp16: 0.819}
  gathering: {int8: 1.29, fp16: 1.13}
  fused-add: {int8: 1.29, fp16: 1.13}
  table: {int8: 1.33, fp16: 0.844}
  elementwise: {int8: 1.26, fp16: 1.11}
  broadcast: {int8: 1.29, fp16: 1.13}
  thin: {int8: 1.29, fp16: 1.13}
  softmax: {int8: 1.15, fp16: 1.16}
  normalization: {int8: 1.3, fp16: 1.14}
  reduction: {int8: 1.29, fp16: 1.13}
  pooling: {int8: 1.29, fp16: 1.11}
  nearest-resize: {int8: 1.26, fp16: 1.1}
  bilinear-resize: {int8: 1.27, fp16: 1.12}
  transpose: {int8: 1.27, fp16: 1.11}
  pixel-shuffle: {int8: 1.29, fp16: 1.13}
  copy: {int8: 1.29, fp16: 1.1}
  conversion: 1.2
  weights: {int8: 0.9, fp16: 1.0}
  activations: {int8: 0.999, fp16: 0.819}
  spills: {int8: 1.0, fp16: 0.994}
  sram: {int8: 1.0, fp16: 0.997}
  layer-overhead: 1.13
  product-overhead: {int8: 1.26, fp16: 1.17}
  inference-overhead: 1.16
  host-products: 0.977
  host-elements: 0.853
  handover: 1.25
provenance:
  array.matmul_efficiency: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  array.matmul_outputs_per_cycle: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  cores: 'published: RK3588 TRM, part 1, chapter 36; that RKLLM uses all three is assumed'
  matmul_overhead_cycles: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
