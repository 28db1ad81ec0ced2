name: rk3576
description: Like one of the two NPU cores of Rockchip's RK3576
family: rk3576
vendor_compiler: {name: rknn, target: rk3576}
work_rates:
  convolution: {int8: 1.0, fp16: 0.979, w4a16: 0.995}
  pointwise: {int8: 0.997, fp16: 0.98, w4a16: 0.995}
  first-layer: {int8: 0.996, fp16: 0.975, w4a16: 0.991}
  depthwise: {int8: 0.992, fp16: 0.979, w4a16: 0.992}
  grouped: {int8: 0.996, fp16: 0.98, w4a16: 0.994}
  dilated: {int8: 0.995, fp16: 0.98, w4a16: 0.994}
  transposed: {int8: 0.997, fp16: 0.98, w4a16: 0.995}
  convolution-3d: {int8: 0.97, fp16: 0.874, w4a16: 0.959}
  matrix-product: {int8: 0.818, fp16: 0.853, w4a16: 0.823}
  matrix-vector: {int8: 0.941, fp16: 0.86, w4a16: 0.936}
  attention: {int8: 0.909, fp16: 0.817, w4a16: 0.902}
  recurrent: {int8: 1.19, fp16: 1.15, w4a16: 1.12}
  output-stage: {int8: 1.5, fp16: 1.27, w4a16: 1.39}
  product-outputs: {int8: 1.06, fp16: 0.943, w4a16: 1.0}
  gathering: {int8: 1.5, fp16: 1.27, w4a16: 1.39}
  fused-add: {int8: 1.5, fp16: 1.27, w4a16: 1.39}
  table: {int8: 1.68, fp16: 0.985, w4a16: 1.3}
  elementwise: {int8: 1.48, fp16: 1.26, w4a16: 1.37}
  broadcast: {int8: 1.5, fp16: 1.27, w4a16: 1.38}
  thin: {int8: 1.5, fp16: 1.27, w4a16: 1.39}
  softmax: {int8: 1.4, fp16: 1.41, w4a16: 1.38}
  normalization: {int8: 1.52, fp16: 1.29, w4a16: 1.4}
  reduction: {int8: 1.5, fp16: 1.27, w4a16: 1.39}
  pooling: {int8: 1.49, fp16: 1.23, w4a16: 1.36}
  nearest-resize: {int8: 1.47, fp16: 1.24, w4a16: 1.35}
  bilinear-resize: {int8: 1.49, fp16: 1.26, w4a16: 1.38}
  transpose: {int8: 1.47, fp16: 1.24, w4a16: 1.36}
  pixel-shuffle: {int8: 1.5, fp16: 1.27, w4a16: 1.39}
  copy: {int8: 1.46, fp16: 1.16, w4a16: 1.31}
  conversion: 1.2
  stream: {int8: 1.5, fp16: 1.27, w4a16: 1.39}
  weights: {int8: 0.829, fp16: 0.924, w4a16: 0.804}
  activations: {int8: 1.0, fp16: 0.852, w4a16: 0.905}
  spills: {int8: 0.976, fp16: 0.976, w4a16: 0.956}
  sram: {int8: 0.977, fp16: 0.977, w4a16: 0.958}
  link: 0.98
  context-weights: {int8: 0.977, fp16: 0.977, w4a16: 0.961}
  context-tensors: 0.979
  context-setup: 1.15
  layer-overhead: 1.14
  product-overhead: {int8: 1.27, fp16: 1.18, w4a16: 1.1}
  inference-overhead: 1.17
  host-products: 1.13
  host-elements: 0.838
  handover: 1.3
provenance:
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
