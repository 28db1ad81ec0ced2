name: orin-nx
description: Like the GPU of a Jetson Orin NX 16GB, without its DLAs
family: orin
clock_mhz: 918.0
dram_bandwidth_gb_s: 102.0
dram_mib: 16384.0
work_rates:
  convolution: {fp16: 0.93, int8: 1.01, w4a16: 0.925, fp32: 0.925}
  pointwise: {fp16: 0.845, int8: 0.904, w4a16: 0.87, fp32: 0.87}
  first-layer: {fp16: 0.901, int8: 0.933, w4a16: 0.891, fp32: 0.891}
  depthwise: {fp16: 0.926, int8: 0.95, w4a16: 0.908, fp32: 0.908}
  grouped: {fp16: 0.929, int8: 0.944, w4a16: 0.906, fp32: 0.906}
  dilated: {fp16: 0.929, int8: 0.944, w4a16: 0.906, fp32: 0.906}
  transposed: {fp16: 0.929, int8: 0.944, w4a16: 0.906, fp32: 0.906}
  convolution-3d: {fp16: 0.929, int8: 0.944, w4a16: 0.906, fp32: 0.906}
  matrix-product: {fp16: 1.33, int8: 1.2, w4a16: 1.15, fp32: 1.15}
  matrix-vector: {fp16: 0.929, int8: 0.945, w4a16: 0.907, fp32: 0.907}
  attention: {fp16: 0.967, int8: 0.976, w4a16: 0.937, fp32: 0.937}
  recurrent: 0.868
  output-stage: {fp16: 0.589, int8: 0.555, w4a16: 0.63, fp32: 0.63}
  product-outputs: {fp16: 0.652, int8: 0.624, w4a16: 0.691, fp32: 0.691}
  fused-add: {fp16: 0.679, int8: 0.652, w4a16: 0.718, fp32: 0.718}
  table: {fp16: 0.592, int8: 0.504, w4a16: 0.603, fp32: 0.603}
  elementwise: {fp16: 0.687, int8: 0.646, w4a16: 0.719, fp32: 0.719}
  broadcast: {fp16: 0.674, int8: 0.641, w4a16: 0.71, fp32: 0.71}
  thin: {fp16: 0.672, int8: 0.64, w4a16: 0.708, fp32: 0.708}
  softmax: {fp16: 0.547, int8: 0.531, w4a16: 0.592, fp32: 0.592}
  normalization: {fp16: 0.644, int8: 0.617, w4a16: 0.684, fp32: 0.683}
  reduction: {fp16: 0.667, int8: 0.634, w4a16: 0.703, fp32: 0.703}
  pooling: {fp16: 0.637, int8: 0.61, w4a16: 0.677, fp32: 0.677}
  nearest-resize: {fp16: 0.647, int8: 0.61, w4a16: 0.681, fp32: 0.681}
  bilinear-resize: {fp16: 0.388, int8: 0.392, w4a16: 0.434, fp32: 0.434}
  transpose: {fp16: 0.695, int8: 0.658, w4a16: 0.73, fp32: 0.73}
  pixel-shuffle: {fp16: 0.672, int8: 0.64, w4a16: 0.708, fp32: 0.708}
  copy: {fp16: 0.631, int8: 0.583, w4a16: 0.659, fp32: 0.659}
  conversion: 0.589
  weights: {fp16: 0.796, int8: 0.812, w4a16: 0.848, fp32: 0.819}
  activations: {fp16: 0.854, int8: 0.778, w4a16: 0.838, fp32: 0.825}
  spills: {fp16: 0.673, int8: 0.592, w4a16: 0.674, fp32: 0.664}
  sram: {fp16: 0.929, int8: 0.735, w4a16: 0.846, fp32: 0.834}
  link: 0.808
  layer-overhead: 0.961
  inference-overhead: 0.879
  host-products: 0.848
  host-elements: 0.848
  handover: 0.848
provenance:
  work_rates: 'fitted: to 27 networks in latencies.csv, on 5 devices at once'
