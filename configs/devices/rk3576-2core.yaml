name: rk3576-2core
description: Like both NPU cores of Rockchip's RK3576, working on one model
family: rk3576
compiled_by: rkllm
vendor_compiler: {name: rknn, target: rk3576}
cores: 2
array: {matmul_outputs_per_cycle: 0.25, matmul_efficiency: 0.25}
matmul_overhead_cycles: 30000.0
work_rates:
  convolution-3d: {int8: 0.879, fp16: 0.891, w4a16: 0.804}
  matrix-product: {int8: 0.792, fp16: 0.905, w4a16: 0.725}
  matrix-vector: {int8: 0.861, fp16: 0.889, w4a16: 0.795}
  attention: {int8: 0.81, fp16: 0.817, w4a16: 0.746}
  recurrent: {int8: 0.9, fp16: 0.873, w4a16: 0.849}
  output-stage: {int8: 0.781, fp16: 0.685, w4a16: 0.73}
  product-outputs: {int8: 0.506, fp16: 0.47, w4a16: 0.485}
  gathering: {int8: 0.781, fp16: 0.685, w4a16: 0.73}
  fused-add: {int8: 0.781, fp16: 0.685, w4a16: 0.73}
  table: {int8: 0.808, fp16: 0.517, w4a16: 0.653}
  elementwise: {int8: 0.763, fp16: 0.673, w4a16: 0.717}
  broadcast: {int8: 0.78, fp16: 0.685, w4a16: 0.729}
  thin: {int8: 0.781, fp16: 0.685, w4a16: 0.73}
  softmax: {int8: 0.737, fp16: 0.74, w4a16: 0.723}
  normalization: {int8: 0.786, fp16: 0.691, w4a16: 0.734}
  reduction: {int8: 0.781, fp16: 0.685, w4a16: 0.73}
  pooling: {int8: 0.781, fp16: 0.671, w4a16: 0.723}
  nearest-resize: {int8: 0.765, fp16: 0.668, w4a16: 0.715}
  bilinear-resize: {int8: 0.772, fp16: 0.678, w4a16: 0.722}
  transpose: {int8: 0.771, fp16: 0.677, w4a16: 0.721}
  pixel-shuffle: {int8: 0.781, fp16: 0.685, w4a16: 0.73}
  copy: {int8: 0.784, fp16: 0.665, w4a16: 0.721}
  conversion: 0.727
  weights: {int8: 0.86, fp16: 0.955, w4a16: 0.835}
  activations: {int8: 0.931, fp16: 0.746, w4a16: 0.825}
  spills: {int8: 0.935, fp16: 0.923, w4a16: 0.914}
  sram: {int8: 0.936, fp16: 0.926, w4a16: 0.917}
  link: 0.939
  layer-overhead: 0.859
  product-overhead: {int8: 0.95, fp16: 0.883, w4a16: 0.827}
  inference-overhead: 0.879
  host-products: 0.782
  host-elements: 0.41
provenance:
  array.matmul_efficiency: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  array.matmul_outputs_per_cycle: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  cores: 'assumed: the vendor''s table names a single core, and RKLLM is taken to use two'
  matmul_overhead_cycles: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
