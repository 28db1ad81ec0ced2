name: rk3588
description: Like one of the three NPU cores of Rockchip's RK3588
family: rk3588
vendor_compiler: {name: rknn, target: rk3588}
work_rates:
  convolution-3d: {int8: 0.657, fp16: 0.68}
  matrix-product: {int8: 0.585, fp16: 0.683}
  matrix-vector: {int8: 0.643, fp16: 0.678}
  attention: {int8: 0.611, fp16: 0.631}
  recurrent: {int8: 0.749, fp16: 0.727}
  output-stage: {int8: 0.787, fp16: 0.691}
  product-outputs: {int8: 0.532, fp16: 0.492}
  gathering: {int8: 0.787, fp16: 0.691}
  fused-add: {int8: 0.787, fp16: 0.691}
  table: {int8: 0.811, fp16: 0.516}
  elementwise: {int8: 0.769, fp16: 0.678}
  broadcast: {int8: 0.786, fp16: 0.69}
  thin: {int8: 0.787, fp16: 0.691}
  softmax: {int8: 0.705, fp16: 0.713}
  normalization: {int8: 0.793, fp16: 0.696}
  reduction: {int8: 0.787, fp16: 0.691}
  pooling: {int8: 0.786, fp16: 0.675}
  nearest-resize: {int8: 0.77, fp16: 0.673}
  bilinear-resize: {int8: 0.778, fp16: 0.683}
  transpose: {int8: 0.776, fp16: 0.681}
  pixel-shuffle: {int8: 0.787, fp16: 0.691}
  copy: {int8: 0.789, fp16: 0.67}
  conversion: 0.73
  weights: {int8: 0.531, fp16: 0.59}
  activations: {int8: 0.578, fp16: 0.474}
  spills: {int8: 0.599, fp16: 0.595}
  sram: {int8: 0.599, fp16: 0.597}
  link: 0.601
  layer-overhead: 0.714
  product-overhead: {int8: 0.794, fp16: 0.738}
  inference-overhead: 0.731
  host-products: 0.648
  host-elements: 0.566
  handover: 0.83
provenance:
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
