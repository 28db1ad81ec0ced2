name: rpi5-1core
description: Like one Cortex-A76 core of a Raspberry Pi 5, under ncnn
family: rpi5
work_rates:
  convolution: {fp16: 1.17, fp32: 1.0, int8: 1.08}
  pointwise: {fp16: 1.17, fp32: 0.89, int8: 0.729}
  first-layer: {fp16: 1.1, fp32: 0.917, int8: 0.839}
  depthwise: {fp16: 0.846, fp32: 0.781, int8: 0.749}
  grouped: {fp16: 1.16, fp32: 0.983, int8: 0.938}
  dilated: {fp16: 1.03, fp32: 0.901, int8: 0.861}
  transposed: {fp16: 1.03, fp32: 0.901, int8: 0.861}
  convolution-3d: {fp16: 1.03, fp32: 0.901, int8: 0.861}
  matrix-product: {fp16: 1.03, fp32: 0.901, int8: 0.861}
  matrix-vector: {fp16: 1.06, fp32: 0.925, int8: 0.887}
  attention: {fp16: 1.03, fp32: 0.902, int8: 0.861}
  recurrent: 0.81
  output-stage: {fp16: 0.564, fp32: 0.653, int8: 0.627}
  product-outputs: {fp16: 0.612, fp32: 0.7, int8: 0.679}
  gathering: {fp16: 0.601, fp32: 0.69, int8: 0.669}
  fused-add: {fp16: 0.634, fp32: 0.718, int8: 0.695}
  table: {fp16: 0.272, fp32: 0.366, int8: 0.354}
  elementwise: {fp16: 0.612, fp32: 0.7, int8: 0.679}
  broadcast: {fp16: 0.575, fp32: 0.664, int8: 0.644}
  thin: {fp16: 0.612, fp32: 0.7, int8: 0.679}
  softmax: {fp16: 0.599, fp32: 0.687, int8: 0.666}
  normalization: {fp16: 0.597, fp32: 0.685, int8: 0.664}
  reduction: {fp16: 0.612, fp32: 0.7, int8: 0.679}
  pooling: {fp16: 0.574, fp32: 0.651, int8: 0.614}
  nearest-resize: {fp16: 0.612, fp32: 0.7, int8: 0.679}
  bilinear-resize: {fp16: 0.612, fp32: 0.7, int8: 0.679}
  transpose: {fp16: 0.589, fp32: 0.676, int8: 0.656}
  pixel-shuffle: {fp16: 0.612, fp32: 0.7, int8: 0.679}
  copy: {fp16: 0.609, fp32: 0.695, int8: 0.673}
  conversion: 0.7
  weights: {fp16: 0.944, fp32: 0.732, int8: 0.614}
  activations: {fp16: 0.724, fp32: 0.644, int8: 0.519}
  spills: {fp16: 0.233, fp32: 0.292, int8: 0.253}
  sram: {fp16: 0.962, fp32: 0.593, int8: 0.319}
  layer-overhead: 0.732
  inference-overhead: 0.809
provenance:
  work_rates: 'fitted: to 15 networks in latencies.csv, on 2 devices at once'
