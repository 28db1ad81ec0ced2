name: rk3576
description: Like one of the two NPU cores of Rockchip's RK3576
family: rk3576
vendor_compiler: {name: rknn, target: rk3576}
work_rates:
  convolution-3d: {int8: 0.997, fp16: 1.0, w4a16: 1.0}
  matrix-product: {int8: 0.883, fp16: 1.0, w4a16: 0.887}
  matrix-vector: {int8: 0.977, fp16: 1.0, w4a16: 0.991}
  attention: {int8: 0.922, fp16: 0.921, w4a16: 0.931}
  recurrent: {int8: 1.21, fp16: 1.17, w4a16: 1.14}
  output-stage: {int8: 1.52, fp16: 1.33, w4a16: 1.42}
  product-outputs: {int8: 1.02, fp16: 0.944, w4a16: 0.975}
  gathering: {int8: 1.52, fp16: 1.33, w4a16: 1.42}
  fused-add: {int8: 1.52, fp16: 1.33, w4a16: 1.42}
  table: {int8: 1.63, fp16: 1.04, w4a16: 1.32}
  elementwise: {int8: 1.48, fp16: 1.31, w4a16: 1.39}
  broadcast: {int8: 1.52, fp16: 1.33, w4a16: 1.42}
  thin: {int8: 1.52, fp16: 1.33, w4a16: 1.42}
  softmax: {int8: 1.48, fp16: 1.49, w4a16: 1.46}
  normalization: {int8: 1.53, fp16: 1.34, w4a16: 1.43}
  reduction: {int8: 1.52, fp16: 1.33, w4a16: 1.42}
  pooling: {int8: 1.52, fp16: 1.3, w4a16: 1.41}
  nearest-resize: {int8: 1.49, fp16: 1.3, w4a16: 1.39}
  bilinear-resize: {int8: 1.5, fp16: 1.32, w4a16: 1.41}
  transpose: {int8: 1.5, fp16: 1.32, w4a16: 1.4}
  pixel-shuffle: {int8: 1.52, fp16: 1.33, w4a16: 1.42}
  copy: {int8: 1.53, fp16: 1.29, w4a16: 1.4}
  conversion: 1.41
  weights: {int8: 0.85, fp16: 0.943, w4a16: 0.825}
  activations: {int8: 1.0, fp16: 0.802, w4a16: 0.886}
  spills: {int8: 0.988, fp16: 0.975, w4a16: 0.965}
  sram: {int8: 0.989, fp16: 0.978, w4a16: 0.968}
  link: 0.992
  layer-overhead: 1.15
  product-overhead: {int8: 1.28, fp16: 1.19, w4a16: 1.12}
  inference-overhead: 1.18
  host-elements: 0.525
  handover: 1.28
provenance:
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
