name: intel-npu-265k
description: Like the NPU of Intel's Core Ultra 7 265K
family: intel-npu-3720
clock_mhz: 1600.0
work_rates:
  convolution: {int8: 1.25, fp16: 1.21}
  pointwise: {int8: 1.24, fp16: 1.25}
  first-layer: {int8: 1.19, fp16: 1.18}
  depthwise: 1.21
  grouped: {int8: 1.19, fp16: 1.18}
  dilated: {int8: 1.19, fp16: 1.18}
  transposed: {int8: 1.19, fp16: 1.18}
  convolution-3d: {int8: 1.19, fp16: 1.18}
  matrix-product: {int8: 1.19, fp16: 1.18}
  matrix-vector: {int8: 1.18, fp16: 1.17}
  attention: {int8: 1.19, fp16: 1.18}
  recurrent: 1.25
  output-stage: {int8: 0.954, fp16: 1.09}
  product-outputs: {int8: 0.928, fp16: 1.04}
  gathering: {int8: 0.927, fp16: 1.04}
  fused-add: {int8: 0.922, fp16: 1.03}
  table: {int8: 0.937, fp16: 1.17}
  elementwise: {int8: 0.913, fp16: 1.04}
  broadcast: {int8: 0.916, fp16: 1.03}
  thin: {int8: 0.927, fp16: 1.04}
  softmax: {int8: 0.94, fp16: 1.08}
  normalization: {int8: 0.927, fp16: 1.04}
  reduction: {int8: 0.927, fp16: 1.04}
  pooling: {int8: 0.927, fp16: 1.04}
  nearest-resize: {int8: 0.925, fp16: 1.04}
  bilinear-resize: {int8: 0.927, fp16: 1.04}
  transpose: {int8: 0.931, fp16: 1.05}
  pixel-shuffle: {int8: 0.927, fp16: 1.04}
  copy: {int8: 0.927, fp16: 1.05}
  conversion: 0.977
  weights: {int8: 1.0, fp16: 0.968}
  layer-overhead: 0.883
  product-overhead: 1.25
  inference-overhead: 1.29
  host-products: 1.08
  host-elements: 1.08
  handover: 1.08
provenance:
  clock_mhz: 'assumed: the clock at which the array gives 13 TOPS'
  work_rates: 'fitted: to 12 networks in latencies.csv, on 2 devices at once'
