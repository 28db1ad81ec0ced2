name: rk3576-2core
description: Like both NPU cores of Rockchip's RK3576, working on one model
family: rk3576
compiled_by: rkllm
vendor_compiler: {name: rknn, target: rk3576}
cores: 2
array: {matmul_outputs_per_cycle: 0.25, matmul_efficiency: 0.25}
matmul_overhead_cycles: 30000.0
work_rates:
  convolution: {int8: 0.992, fp16: 0.978, w4a16: 0.973}
  pointwise: {int8: 0.987, fp16: 0.978, w4a16: 0.971}
  first-layer: {int8: 0.99, fp16: 0.977, w4a16: 0.971}
  depthwise: {int8: 0.982, fp16: 0.977, w4a16: 0.968}
  grouped: {int8: 0.986, fp16: 0.979, w4a16: 0.97}
  dilated: {int8: 0.986, fp16: 0.978, w4a16: 0.97}
  transposed: {int8: 0.987, fp16: 0.979, w4a16: 0.971}
  convolution-3d: {int8: 0.908, fp16: 0.865, w4a16: 0.818}
  matrix-product: {int8: 0.77, fp16: 0.849, w4a16: 0.705}
  matrix-vector: {int8: 0.882, fp16: 0.852, w4a16: 0.799}
  attention: {int8: 0.85, fp16: 0.807, w4a16: 0.768}
  recurrent: {int8: 0.904, fp16: 0.875, w4a16: 0.85}
  output-stage: {int8: 0.796, fp16: 0.674, w4a16: 0.735}
  product-outputs: {int8: 0.543, fp16: 0.484, w4a16: 0.515}
  gathering: {int8: 0.796, fp16: 0.674, w4a16: 0.735}
  fused-add: {int8: 0.796, fp16: 0.674, w4a16: 0.735}
  table: {int8: 0.864, fp16: 0.507, w4a16: 0.671}
  elementwise: {int8: 0.787, fp16: 0.669, w4a16: 0.729}
  broadcast: {int8: 0.795, fp16: 0.673, w4a16: 0.734}
  thin: {int8: 0.796, fp16: 0.674, w4a16: 0.735}
  softmax: {int8: 0.715, fp16: 0.719, w4a16: 0.707}
  normalization: {int8: 0.806, fp16: 0.684, w4a16: 0.744}
  reduction: {int8: 0.796, fp16: 0.674, w4a16: 0.735}
  pooling: {int8: 0.789, fp16: 0.654, w4a16: 0.722}
  nearest-resize: {int8: 0.777, fp16: 0.655, w4a16: 0.717}
  bilinear-resize: {int8: 0.791, fp16: 0.67, w4a16: 0.731}
  transpose: {int8: 0.777, fp16: 0.659, w4a16: 0.719}
  pixel-shuffle: {int8: 0.796, fp16: 0.674, w4a16: 0.735}
  copy: {int8: 0.771, fp16: 0.615, w4a16: 0.694}
  conversion: 0.635
  stream: {int8: 0.796, fp16: 0.674, w4a16: 0.735}
  weights: {int8: 0.857, fp16: 0.956, w4a16: 0.831}
  activations: {int8: 0.941, fp16: 0.801, w4a16: 0.851}
  spills: {int8: 0.939, fp16: 0.939, w4a16: 0.92}
  sram: {int8: 0.94, fp16: 0.94, w4a16: 0.922}
  link: 0.944
  context-weights: {int8: 0.941, fp16: 0.941, w4a16: 0.925}
  context-tensors: 0.942
  context-setup: 0.875
  layer-overhead: 0.867
  product-overhead: {int8: 0.964, fp16: 0.892, w4a16: 0.833}
  inference-overhead: 0.888
  host-products: 0.895
  host-elements: 0.664
  handover: 1.03
provenance:
  array.matmul_efficiency: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  array.matmul_outputs_per_cycle: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  cores: 'assumed: the vendor''s table names a single core, and RKLLM is taken to use two'
  matmul_overhead_cycles: 'assumed: a prior; RKLLM hands each product to the NPU, and the CPU converts its results'
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
