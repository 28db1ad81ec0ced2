name: orin-nano-super
description: Like the GPU of a Jetson Orin Nano 8GB in Super mode
family: orin
clock_mhz: 1020.0
dram_bandwidth_gb_s: 102.0
dram_mib: 8192.0
work_rates:
  convolution: {fp16: 0.893, int8: 0.961, w4a16: 0.888, fp32: 0.888}
  pointwise: {fp16: 0.801, int8: 0.872, w4a16: 0.835, fp32: 0.835}
  first-layer: {fp16: 0.88, int8: 0.901, w4a16: 0.867, fp32: 0.867}
  depthwise: {fp16: 0.905, int8: 0.918, w4a16: 0.884, fp32: 0.884}
  grouped: {fp16: 0.881, int8: 0.9, w4a16: 0.867, fp32: 0.867}
  dilated: {fp16: 0.881, int8: 0.9, w4a16: 0.867, fp32: 0.867}
  transposed: {fp16: 0.881, int8: 0.9, w4a16: 0.867, fp32: 0.867}
  convolution-3d: {fp16: 0.881, int8: 0.9, w4a16: 0.867, fp32: 0.867}
  matrix-product: {fp16: 1.14, int8: 1.07, w4a16: 1.03, fp32: 1.03}
  matrix-vector: {fp16: 0.882, int8: 0.901, w4a16: 0.868, fp32: 0.868}
  attention: {fp16: 0.892, int8: 0.908, w4a16: 0.876, fp32: 0.876}
  recurrent: 0.844
  output-stage: {fp16: 0.61, int8: 0.558, w4a16: 0.634, fp32: 0.634}
  product-outputs: {fp16: 0.679, int8: 0.633, w4a16: 0.7, fp32: 0.7}
  fused-add: {fp16: 0.697, int8: 0.655, w4a16: 0.719, fp32: 0.719}
  table: {fp16: 0.608, int8: 0.505, w4a16: 0.603, fp32: 0.603}
  elementwise: {fp16: 0.708, int8: 0.65, w4a16: 0.722, fp32: 0.722}
  broadcast: {fp16: 0.689, int8: 0.641, w4a16: 0.709, fp32: 0.709}
  thin: {fp16: 0.689, int8: 0.641, w4a16: 0.709, fp32: 0.709}
  softmax: {fp16: 0.582, int8: 0.549, w4a16: 0.612, fp32: 0.612}
  normalization: {fp16: 0.674, int8: 0.629, w4a16: 0.696, fp32: 0.696}
  reduction: {fp16: 0.684, int8: 0.636, w4a16: 0.703, fp32: 0.703}
  pooling: {fp16: 0.649, int8: 0.608, w4a16: 0.674, fp32: 0.674}
  nearest-resize: {fp16: 0.677, int8: 0.626, w4a16: 0.696, fp32: 0.696}
  bilinear-resize: {fp16: 0.44, int8: 0.43, w4a16: 0.475, fp32: 0.475}
  transpose: {fp16: 0.718, int8: 0.664, w4a16: 0.735, fp32: 0.735}
  pixel-shuffle: {fp16: 0.689, int8: 0.641, w4a16: 0.709, fp32: 0.709}
  copy: {fp16: 0.663, int8: 0.596, w4a16: 0.674, fp32: 0.674}
  conversion: 0.622
  weights: {fp16: 0.753, int8: 0.787, w4a16: 0.836, fp32: 0.799}
  activations: {fp16: 0.8, int8: 0.754, w4a16: 0.813, fp32: 0.797}
  spills: {fp16: 0.646, int8: 0.606, w4a16: 0.675, fp32: 0.662}
  sram: {fp16: 0.908, int8: 0.722, w4a16: 0.84, fp32: 0.823}
  link: 0.796
  layer-overhead: 0.941
  inference-overhead: 0.86
  host-products: 0.821
  host-elements: 0.821
  handover: 0.821
provenance:
  work_rates: 'fitted: to 27 networks in latencies.csv, on 5 devices at once'
