name: rk3588
description: Like one of the three NPU cores of Rockchip's RK3588
family: rk3588
vendor_compiler: {name: rknn, target: rk3588}
work_rates:
  convolution-3d: {int8: 0.659, fp16: 0.685}
  matrix-product: {int8: 0.588, fp16: 0.69}
  matrix-vector: {int8: 0.645, fp16: 0.684}
  attention: {int8: 0.607, fp16: 0.629}
  recurrent: {int8: 0.746, fp16: 0.723}
  output-stage: {int8: 0.783, fp16: 0.687}
  product-outputs: {int8: 0.525, fp16: 0.487}
  gathering: {int8: 0.783, fp16: 0.687}
  fused-add: {int8: 0.783, fp16: 0.687}
  table: {int8: 0.81, fp16: 0.519}
  elementwise: {int8: 0.765, fp16: 0.675}
  broadcast: {int8: 0.782, fp16: 0.687}
  thin: {int8: 0.783, fp16: 0.687}
  softmax: {int8: 0.758, fp16: 0.761}
  normalization: {int8: 0.789, fp16: 0.693}
  reduction: {int8: 0.783, fp16: 0.687}
  pooling: {int8: 0.782, fp16: 0.672}
  nearest-resize: {int8: 0.766, fp16: 0.669}
  bilinear-resize: {int8: 0.774, fp16: 0.68}
  transpose: {int8: 0.773, fp16: 0.679}
  pixel-shuffle: {int8: 0.783, fp16: 0.687}
  copy: {int8: 0.785, fp16: 0.666}
  conversion: 0.725
  weights: {int8: 0.531, fp16: 0.59}
  activations: {int8: 0.58, fp16: 0.465}
  spills: {int8: 0.599, fp16: 0.591}
  sram: {int8: 0.599, fp16: 0.593}
  link: 0.601
  layer-overhead: 0.71
  product-overhead: {int8: 0.791, fp16: 0.736}
  inference-overhead: 0.727
  host-products: 0.648
  host-elements: 0.339
  handover: 0.829
provenance:
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
