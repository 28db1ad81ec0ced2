name: rpi5
description: Like the four Cortex-A76 cores of a Raspberry Pi 5, under ncnn
family: rpi5
cores: 4
work_rates:
  convolution: {fp16: 0.629, fp32: 0.664, int8: 0.666}
  pointwise: {fp16: 0.801, fp32: 0.663, int8: 0.492}
  first-layer: {fp16: 0.706, fp32: 0.658, int8: 0.551}
  depthwise: {fp16: 0.537, fp32: 0.565, int8: 0.503}
  grouped: {fp16: 0.642, fp32: 0.639, int8: 0.564}
  dilated: {fp16: 0.685, fp32: 0.669, int8: 0.591}
  transposed: {fp16: 0.685, fp32: 0.669, int8: 0.591}
  convolution-3d: {fp16: 0.685, fp32: 0.669, int8: 0.591}
  matrix-product: {fp16: 0.685, fp32: 0.669, int8: 0.591}
  matrix-vector: {fp16: 0.678, fp32: 0.667, int8: 0.592}
  attention: {fp16: 0.683, fp32: 0.668, int8: 0.59}
  recurrent: 0.7
  output-stage: {fp16: 0.587, fp32: 0.676, int8: 0.648}
  product-outputs: {fp16: 0.613, fp32: 0.703, int8: 0.678}
  gathering: {fp16: 0.655, fp32: 0.739, int8: 0.713}
  fused-add: {fp16: 0.637, fp32: 0.724, int8: 0.698}
  table: {fp16: 0.249, fp32: 0.343, int8: 0.331}
  elementwise: {fp16: 0.613, fp32: 0.702, int8: 0.677}
  broadcast: {fp16: 0.588, fp32: 0.678, int8: 0.654}
  thin: {fp16: 0.613, fp32: 0.703, int8: 0.678}
  softmax: {fp16: 0.604, fp32: 0.694, int8: 0.67}
  normalization: {fp16: 0.603, fp32: 0.693, int8: 0.669}
  reduction: {fp16: 0.614, fp32: 0.703, int8: 0.678}
  pooling: {fp16: 0.52, fp32: 0.597, int8: 0.555}
  nearest-resize: {fp16: 0.611, fp32: 0.701, int8: 0.676}
  bilinear-resize: {fp16: 0.613, fp32: 0.703, int8: 0.678}
  transpose: {fp16: 0.598, fp32: 0.686, int8: 0.662}
  pixel-shuffle: {fp16: 0.613, fp32: 0.703, int8: 0.678}
  copy: {fp16: 0.594, fp32: 0.682, int8: 0.655}
  conversion: 0.703
  weights: {fp16: 1.07, fp32: 0.796, int8: 0.735}
  activations: {fp16: 0.748, fp32: 0.654, int8: 0.56}
  spills: {fp16: 0.274, fp32: 0.323, int8: 0.297}
  sram: {fp16: 0.95, fp32: 0.602, int8: 0.359}
  layer-overhead: 0.569
  inference-overhead: 0.699
provenance:
  cores: 'published: raspberrypi/documentation, processors/bcm2712.adoc'
  work_rates: 'fitted: to 15 networks in latencies.csv, on 2 devices at once'
