name: rpi5-1core
description: Like one Cortex-A76 core of a Raspberry Pi 5, under ncnn
family: rpi5
work_rates:
  convolution: {fp16: 0.961, fp32: 0.98, int8: 1.04}
  pointwise: {fp16: 1.12, fp32: 0.894, int8: 0.704}
  first-layer: {fp16: 0.99, fp32: 0.891, int8: 0.791}
  depthwise: {fp16: 0.692, fp32: 0.703, int8: 0.663}
  grouped: {fp16: 0.878, fp32: 0.843, int8: 0.789}
  dilated: {fp16: 0.949, fp32: 0.896, int8: 0.838}
  transposed: {fp16: 0.949, fp32: 0.896, int8: 0.838}
  convolution-3d: {fp16: 0.949, fp32: 0.896, int8: 0.838}
  matrix-product: {fp16: 0.949, fp32: 0.896, int8: 0.838}
  matrix-vector: {fp16: 0.934, fp32: 0.887, int8: 0.835}
  attention: {fp16: 0.948, fp32: 0.894, int8: 0.837}
  recurrent: 0.856
  output-stage: {fp16: 0.627, fp32: 0.722, int8: 0.692}
  product-outputs: {fp16: 0.65, fp32: 0.745, int8: 0.719}
  gathering: {fp16: 0.714, fp32: 0.805, int8: 0.777}
  fused-add: {fp16: 0.678, fp32: 0.77, int8: 0.743}
  table: {fp16: 0.247, fp32: 0.34, int8: 0.328}
  elementwise: {fp16: 0.65, fp32: 0.744, int8: 0.718}
  broadcast: {fp16: 0.622, fp32: 0.717, int8: 0.692}
  thin: {fp16: 0.65, fp32: 0.745, int8: 0.719}
  softmax: {fp16: 0.641, fp32: 0.736, int8: 0.71}
  normalization: {fp16: 0.639, fp32: 0.733, int8: 0.708}
  reduction: {fp16: 0.651, fp32: 0.745, int8: 0.719}
  pooling: {fp16: 0.55, fp32: 0.631, int8: 0.586}
  nearest-resize: {fp16: 0.648, fp32: 0.743, int8: 0.717}
  bilinear-resize: {fp16: 0.65, fp32: 0.745, int8: 0.719}
  transpose: {fp16: 0.634, fp32: 0.728, int8: 0.703}
  pixel-shuffle: {fp16: 0.65, fp32: 0.745, int8: 0.719}
  copy: {fp16: 0.63, fp32: 0.723, int8: 0.694}
  conversion: 0.746
  weights: {fp16: 1.51, fp32: 1.13, int8: 1.04}
  activations: {fp16: 1.06, fp32: 0.93, int8: 0.796}
  spills: {fp16: 0.406, fp32: 0.48, int8: 0.442}
  sram: {fp16: 1.35, fp32: 0.853, int8: 0.509}
  layer-overhead: 0.697
  inference-overhead: 0.855
provenance:
  work_rates: 'fitted: to 15 networks in latencies.csv, on 2 devices at once'
