name: rk3576
description: Like one of the two NPU cores of Rockchip's RK3576
family: rk3576
vendor_compiler: {name: rknn, target: rk3576}
work_rates:
  convolution-3d: {int8: 0.998, fp16: 1.0, w4a16: 1.0}
  matrix-product: {int8: 0.884, fp16: 1.0, w4a16: 0.887}
  matrix-vector: {int8: 0.978, fp16: 1.0, w4a16: 0.991}
  attention: {int8: 0.932, fp16: 0.932, w4a16: 0.94}
  recurrent: {int8: 1.21, fp16: 1.18, w4a16: 1.14}
  output-stage: {int8: 1.52, fp16: 1.34, w4a16: 1.43}
  product-outputs: {int8: 1.03, fp16: 0.952, w4a16: 0.985}
  gathering: {int8: 1.52, fp16: 1.34, w4a16: 1.43}
  fused-add: {int8: 1.52, fp16: 1.34, w4a16: 1.43}
  table: {int8: 1.63, fp16: 1.03, w4a16: 1.31}
  elementwise: {int8: 1.49, fp16: 1.31, w4a16: 1.4}
  broadcast: {int8: 1.52, fp16: 1.34, w4a16: 1.43}
  thin: {int8: 1.52, fp16: 1.34, w4a16: 1.43}
  softmax: {int8: 1.38, fp16: 1.39, w4a16: 1.37}
  normalization: {int8: 1.53, fp16: 1.35, w4a16: 1.44}
  reduction: {int8: 1.52, fp16: 1.34, w4a16: 1.43}
  pooling: {int8: 1.52, fp16: 1.31, w4a16: 1.41}
  nearest-resize: {int8: 1.49, fp16: 1.3, w4a16: 1.4}
  bilinear-resize: {int8: 1.51, fp16: 1.32, w4a16: 1.41}
  transpose: {int8: 1.5, fp16: 1.32, w4a16: 1.41}
  pixel-shuffle: {int8: 1.52, fp16: 1.34, w4a16: 1.43}
  copy: {int8: 1.53, fp16: 1.3, w4a16: 1.41}
  conversion: 1.42
  weights: {int8: 0.849, fp16: 0.944, w4a16: 0.824}
  activations: {int8: 1.0, fp16: 0.82, w4a16: 0.895}
  spills: {int8: 0.99, fp16: 0.984, w4a16: 0.971}
  sram: {int8: 0.99, fp16: 0.987, w4a16: 0.974}
  link: 0.994
  layer-overhead: 1.16
  product-overhead: {int8: 1.29, fp16: 1.2, w4a16: 1.12}
  inference-overhead: 1.19
  host-elements: 0.876
  handover: 1.28
provenance:
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
