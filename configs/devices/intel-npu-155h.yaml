name: intel-npu-155h
description: Like the NPU of Intel's Core Ultra 7 155H
family: intel-npu-3720
clock_mhz: 1160.0
work_rates:
  convolution: {int8: 0.909, fp16: 0.894}
  pointwise: {int8: 0.93, fp16: 0.951}
  first-layer: {int8: 0.87, fp16: 0.874}
  depthwise: {int8: 0.904, fp16: 0.918}
  grouped: {int8: 0.88, fp16: 0.886}
  dilated: {int8: 0.88, fp16: 0.886}
  transposed: {int8: 0.88, fp16: 0.886}
  convolution-3d: {int8: 0.88, fp16: 0.886}
  matrix-product: {int8: 0.88, fp16: 0.886}
  matrix-vector: {int8: 0.879, fp16: 0.883}
  attention: {int8: 0.882, fp16: 0.888}
  recurrent: 0.694
  output-stage: {int8: 0.959, fp16: 1.09}
  product-outputs: {int8: 0.927, fp16: 1.04}
  gathering: {int8: 0.926, fp16: 1.04}
  fused-add: {int8: 0.922, fp16: 1.03}
  table: {int8: 0.975, fp16: 1.21}
  elementwise: {int8: 0.923, fp16: 1.05}
  broadcast: {int8: 0.917, fp16: 1.03}
  thin: {int8: 0.926, fp16: 1.04}
  softmax: {int8: 0.938, fp16: 1.07}
  normalization: {int8: 0.926, fp16: 1.04}
  reduction: {int8: 0.926, fp16: 1.04}
  pooling: {int8: 0.925, fp16: 1.04}
  nearest-resize: {int8: 0.924, fp16: 1.04}
  bilinear-resize: {int8: 0.926, fp16: 1.04}
  transpose: {int8: 0.93, fp16: 1.05}
  pixel-shuffle: {int8: 0.926, fp16: 1.04}
  copy: {int8: 0.926, fp16: 1.05}
  conversion: 0.975
  weights: {int8: 0.803, fp16: 0.777}
  activations: 0.805
  spills: 0.812
  sram: 0.808
  link: 0.81
  layer-overhead: 0.473
  product-overhead: 0.694
  inference-overhead: 0.683
  host-products: 0.853
  host-elements: 0.853
  handover: 0.853
provenance:
  clock_mhz: 'assumed: a third party saw this clock (chipsandcheese.com/p/intel-meteor-lakes-npu)'
  work_rates: 'fitted: to 12 networks in latencies.csv, on 2 devices at once'
