name: rpi5
description: Like the four Cortex-A76 cores of a Raspberry Pi 5, under ncnn
family: rpi5
cores: 4
work_rates:
  convolution: {fp16: 0.829, fp32: 0.71, int8: 0.766}
  pointwise: {fp16: 0.828, fp32: 0.632, int8: 0.518}
  first-layer: {fp16: 0.784, fp32: 0.651, int8: 0.596}
  depthwise: {fp16: 0.601, fp32: 0.554, int8: 0.532}
  grouped: {fp16: 0.823, fp32: 0.698, int8: 0.666}
  dilated: {fp16: 0.733, fp32: 0.64, int8: 0.611}
  transposed: {fp16: 0.733, fp32: 0.64, int8: 0.611}
  convolution-3d: {fp16: 0.733, fp32: 0.64, int8: 0.611}
  matrix-product: {fp16: 0.733, fp32: 0.64, int8: 0.611}
  matrix-vector: {fp16: 0.755, fp32: 0.657, int8: 0.63}
  attention: {fp16: 0.733, fp32: 0.641, int8: 0.612}
  recurrent: 0.575
  output-stage: {fp16: 0.401, fp32: 0.464, int8: 0.445}
  product-outputs: {fp16: 0.435, fp32: 0.497, int8: 0.482}
  gathering: {fp16: 0.427, fp32: 0.49, int8: 0.475}
  fused-add: {fp16: 0.45, fp32: 0.51, int8: 0.494}
  table: {fp16: 0.193, fp32: 0.26, int8: 0.252}
  elementwise: {fp16: 0.435, fp32: 0.497, int8: 0.482}
  broadcast: {fp16: 0.409, fp32: 0.472, int8: 0.457}
  thin: {fp16: 0.435, fp32: 0.497, int8: 0.482}
  softmax: {fp16: 0.426, fp32: 0.488, int8: 0.473}
  normalization: {fp16: 0.424, fp32: 0.487, int8: 0.472}
  reduction: {fp16: 0.435, fp32: 0.497, int8: 0.482}
  pooling: {fp16: 0.408, fp32: 0.462, int8: 0.436}
  nearest-resize: {fp16: 0.435, fp32: 0.497, int8: 0.482}
  bilinear-resize: {fp16: 0.435, fp32: 0.497, int8: 0.482}
  transpose: {fp16: 0.418, fp32: 0.48, int8: 0.466}
  pixel-shuffle: {fp16: 0.435, fp32: 0.497, int8: 0.482}
  copy: {fp16: 0.432, fp32: 0.494, int8: 0.478}
  conversion: 0.497
  weights: {fp16: 0.944, fp32: 0.732, int8: 0.614}
  activations: {fp16: 0.724, fp32: 0.644, int8: 0.519}
  spills: {fp16: 0.233, fp32: 0.292, int8: 0.253}
  sram: {fp16: 0.962, fp32: 0.593, int8: 0.319}
  layer-overhead: 0.52
  inference-overhead: 0.575
provenance:
  cores: 'published: raspberrypi/documentation, processors/bcm2712.adoc'
  work_rates: 'fitted: to 15 networks in latencies.csv, on 2 devices at once'
