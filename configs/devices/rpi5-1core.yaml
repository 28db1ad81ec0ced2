name: rpi5-1core
description: Like one Cortex-A76 core of a Raspberry Pi 5, under ncnn
family: rpi5
work_rates:
  convolution: {fp16: 0.95, fp32: 0.978, int8: 1.04}
  pointwise: {fp16: 1.11, fp32: 0.893, int8: 0.705}
  first-layer: {fp16: 0.992, fp32: 0.895, int8: 0.796}
  depthwise: {fp16: 0.687, fp32: 0.701, int8: 0.66}
  grouped: {fp16: 0.877, fp32: 0.845, int8: 0.791}
  dilated: {fp16: 0.947, fp32: 0.896, int8: 0.839}
  transposed: {fp16: 0.947, fp32: 0.896, int8: 0.839}
  convolution-3d: {fp16: 0.947, fp32: 0.896, int8: 0.839}
  matrix-product: {fp16: 0.947, fp32: 0.896, int8: 0.839}
  matrix-vector: {fp16: 0.931, fp32: 0.888, int8: 0.835}
  attention: {fp16: 0.944, fp32: 0.894, int8: 0.837}
  recurrent: 0.859
  output-stage: {fp16: 0.631, fp32: 0.726, int8: 0.702}
  product-outputs: {fp16: 0.658, fp32: 0.753, int8: 0.733}
  gathering: {fp16: 0.719, fp32: 0.811, int8: 0.789}
  fused-add: {fp16: 0.685, fp32: 0.777, int8: 0.756}
  table: {fp16: 0.246, fp32: 0.339, int8: 0.33}
  elementwise: {fp16: 0.658, fp32: 0.753, int8: 0.733}
  broadcast: {fp16: 0.642, fp32: 0.737, int8: 0.717}
  thin: {fp16: 0.658, fp32: 0.753, int8: 0.733}
  softmax: {fp16: 0.658, fp32: 0.753, int8: 0.733}
  normalization: {fp16: 0.631, fp32: 0.727, int8: 0.707}
  reduction: {fp16: 0.658, fp32: 0.753, int8: 0.733}
  pooling: {fp16: 0.579, fp32: 0.664, int8: 0.628}
  nearest-resize: {fp16: 0.658, fp32: 0.753, int8: 0.733}
  bilinear-resize: {fp16: 0.658, fp32: 0.753, int8: 0.733}
  transpose: {fp16: 0.658, fp32: 0.753, int8: 0.733}
  pixel-shuffle: {fp16: 0.658, fp32: 0.753, int8: 0.733}
  copy: {fp16: 0.653, fp32: 0.747, int8: 0.726}
  conversion: 0.753
  weights: {fp16: 1.52, fp32: 1.13, int8: 1.03}
  activations: {fp16: 1.06, fp32: 0.928, int8: 0.787}
  spills: {fp16: 0.409, fp32: 0.48, int8: 0.439}
  sram: {fp16: 1.33, fp32: 0.835, int8: 0.488}
  layer-overhead: 0.686
  inference-overhead: 0.857
provenance:
  work_rates: 'fitted: to 15 networks in latencies.csv, on 2 devices at once'
