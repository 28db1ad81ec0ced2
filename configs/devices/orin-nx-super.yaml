name: orin-nx-super
description: Like the GPU of a Jetson Orin NX 16GB in Super mode, without its DLAs
family: orin
clock_mhz: 1173.0
dram_bandwidth_gb_s: 102.0
dram_mib: 16384.0
work_rates:
  convolution: {fp16: 0.95, int8: 1.03, w4a16: 0.945, fp32: 0.945}
  pointwise: {fp16: 0.863, int8: 0.923, w4a16: 0.888, fp32: 0.888}
  first-layer: {fp16: 0.92, int8: 0.953, w4a16: 0.91, fp32: 0.91}
  depthwise: {fp16: 0.946, int8: 0.971, w4a16: 0.927, fp32: 0.927}
  grouped: {fp16: 0.948, int8: 0.964, w4a16: 0.925, fp32: 0.925}
  dilated: {fp16: 0.948, int8: 0.964, w4a16: 0.925, fp32: 0.925}
  transposed: {fp16: 0.948, int8: 0.964, w4a16: 0.925, fp32: 0.925}
  convolution-3d: {fp16: 0.948, int8: 0.964, w4a16: 0.925, fp32: 0.925}
  matrix-product: {fp16: 1.36, int8: 1.23, w4a16: 1.18, fp32: 1.18}
  matrix-vector: {fp16: 0.949, int8: 0.965, w4a16: 0.926, fp32: 0.926}
  attention: {fp16: 0.987, int8: 0.997, w4a16: 0.957, fp32: 0.957}
  recurrent: 0.887
  output-stage: {fp16: 0.602, int8: 0.567, w4a16: 0.644, fp32: 0.644}
  product-outputs: {fp16: 0.666, int8: 0.637, w4a16: 0.706, fp32: 0.706}
  fused-add: {fp16: 0.693, int8: 0.666, w4a16: 0.733, fp32: 0.733}
  table: {fp16: 0.605, int8: 0.515, w4a16: 0.615, fp32: 0.615}
  elementwise: {fp16: 0.702, int8: 0.66, w4a16: 0.734, fp32: 0.734}
  broadcast: {fp16: 0.689, int8: 0.655, w4a16: 0.725, fp32: 0.725}
  thin: {fp16: 0.686, int8: 0.653, w4a16: 0.723, fp32: 0.723}
  softmax: {fp16: 0.558, int8: 0.542, w4a16: 0.605, fp32: 0.604}
  normalization: {fp16: 0.658, int8: 0.63, w4a16: 0.698, fp32: 0.698}
  reduction: {fp16: 0.681, int8: 0.648, w4a16: 0.718, fp32: 0.718}
  pooling: {fp16: 0.65, int8: 0.623, w4a16: 0.691, fp32: 0.691}
  nearest-resize: {fp16: 0.661, int8: 0.623, w4a16: 0.696, fp32: 0.696}
  bilinear-resize: {fp16: 0.396, int8: 0.4, w4a16: 0.444, fp32: 0.444}
  transpose: {fp16: 0.71, int8: 0.672, w4a16: 0.745, fp32: 0.745}
  pixel-shuffle: {fp16: 0.686, int8: 0.653, w4a16: 0.723, fp32: 0.723}
  copy: {fp16: 0.644, int8: 0.595, w4a16: 0.673, fp32: 0.673}
  conversion: 0.601
  weights: {fp16: 0.796, int8: 0.812, w4a16: 0.848, fp32: 0.819}
  activations: {fp16: 0.854, int8: 0.778, w4a16: 0.838, fp32: 0.825}
  spills: {fp16: 0.673, int8: 0.592, w4a16: 0.674, fp32: 0.664}
  sram: {fp16: 0.929, int8: 0.735, w4a16: 0.846, fp32: 0.834}
  link: 0.808
  layer-overhead: 0.981
  inference-overhead: 0.898
  host-products: 0.866
  host-elements: 0.866
  handover: 0.866
provenance:
  work_rates: 'fitted: to 27 networks in latencies.csv, on 5 devices at once'
