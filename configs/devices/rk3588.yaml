name: rk3588
description: Like one of the three NPU cores of Rockchip's RK3588
family: rk3588
vendor_compiler: {name: rknn, target: rk3588}
work_rates:
  convolution: {int8: 0.968, fp16: 0.913}
  pointwise: {int8: 0.958, fp16: 0.908}
  first-layer: {int8: 0.956, fp16: 0.902}
  depthwise: {int8: 0.953, fp16: 0.907}
  grouped: {int8: 0.957, fp16: 0.909}
  dilated: {int8: 0.957, fp16: 0.909}
  transposed: {int8: 0.959, fp16: 0.909}
  convolution-3d: {int8: 0.746, fp16: 0.528}
  matrix-product: {int8: 0.625, fp16: 0.512}
  matrix-vector: {int8: 0.724, fp16: 0.52}
  attention: {int8: 0.698, fp16: 0.493}
  recurrent: {int8: 0.737, fp16: 0.713}
  output-stage: {int8: 0.786, fp16: 0.666}
  product-outputs: {int8: 0.554, fp16: 0.494}
  gathering: {int8: 0.786, fp16: 0.666}
  fused-add: {int8: 0.786, fp16: 0.666}
  table: {int8: 0.855, fp16: 0.501}
  elementwise: {int8: 0.778, fp16: 0.661}
  broadcast: {int8: 0.784, fp16: 0.665}
  thin: {int8: 0.786, fp16: 0.666}
  softmax: {int8: 0.727, fp16: 0.731}
  normalization: {int8: 0.796, fp16: 0.676}
  reduction: {int8: 0.786, fp16: 0.666}
  pooling: {int8: 0.777, fp16: 0.644}
  nearest-resize: {int8: 0.766, fp16: 0.646}
  bilinear-resize: {int8: 0.78, fp16: 0.661}
  transpose: {int8: 0.767, fp16: 0.65}
  pixel-shuffle: {int8: 0.786, fp16: 0.666}
  copy: {int8: 0.759, fp16: 0.606}
  conversion: 0.62
  stream: {int8: 0.786, fp16: 0.666}
  weights: {int8: 0.536, fp16: 0.597}
  activations: {int8: 0.596, fp16: 0.508}
  spills: 0.608
  sram: 0.609
  link: 0.611
  context-weights: 0.609
  context-tensors: 0.61
  context-setup: 0.713
  layer-overhead: 0.704
  product-overhead: {int8: 0.789, fp16: 0.73}
  inference-overhead: 0.721
  host-products: 0.729
  host-elements: 0.541
  handover: 0.837
provenance:
  work_rates: 'fitted: to 37 networks in latencies.csv, on 6 devices at once'
