name: rk3588
description: Like one of the three NPU cores of Rockchip's RK3588
family: rk3588
vendor_compiler: {name: rknn, target: rk3588}
work_rates:
  convolution-3d: {int8: 0.662, fp16: 0.69}
  matrix-product: {int8: 0.591, fp16: 0.696}
  matrix-vector: {int8: 0.648, fp16: 0.689}
  attention: {int8: 0.61, fp16: 0.634}
  recurrent: {int8: 0.747, fp16: 0.725}
  output-stage: {int8: 0.784, fp16: 0.69}
  product-outputs: {int8: 0.526, fp16: 0.489}
  gathering: {int8: 0.784, fp16: 0.69}
  fused-add: {int8: 0.784, fp16: 0.69}
  table: {int8: 0.809, fp16: 0.523}
  elementwise: {int8: 0.766, fp16: 0.678}
  broadcast: {int8: 0.783, fp16: 0.689}
  thin: {int8: 0.784, fp16: 0.69}
  softmax: {int8: 0.758, fp16: 0.761}
  normalization: {int8: 0.79, fp16: 0.696}
  reduction: {int8: 0.784, fp16: 0.69}
  pooling: {int8: 0.783, fp16: 0.674}
  nearest-resize: {int8: 0.767, fp16: 0.671}
  bilinear-resize: {int8: 0.774, fp16: 0.682}
  transpose: {int8: 0.773, fp16: 0.681}
  pixel-shuffle: {int8: 0.784, fp16: 0.69}
  copy: {int8: 0.785, fp16: 0.668}
  conversion: 0.726
  weights: {int8: 0.532, fp16: 0.591}
  activations: {int8: 0.58, fp16: 0.462}
  spills: {int8: 0.599, fp16: 0.591}
  sram: {int8: 0.6, fp16: 0.593}
  link: 0.602
  layer-overhead: 0.713
  product-overhead: {int8: 0.792, fp16: 0.737}
  inference-overhead: 0.729
  host-products: 0.649
  host-elements: 0.367
  handover: 0.831
provenance:
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
