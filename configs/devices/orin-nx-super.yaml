name: orin-nx-super
description: Like the GPU of a Jetson Orin NX 16GB in Super mode, without its DLAs
family: orin
clock_mhz: 1173.0
dram_bandwidth_gb_s: 102.0
dram_mib: 16384.0
work_rates:
  convolution: {fp16: 0.935, int8: 1.01, w4a16: 0.929, fp32: 0.929}
  pointwise: {fp16: 0.838, int8: 0.913, w4a16: 0.874, fp32: 0.874}
  first-layer: {fp16: 0.921, int8: 0.943, w4a16: 0.907, fp32: 0.907}
  depthwise: {fp16: 0.948, int8: 0.961, w4a16: 0.926, fp32: 0.926}
  grouped: {fp16: 0.923, int8: 0.942, w4a16: 0.908, fp32: 0.908}
  dilated: {fp16: 0.923, int8: 0.942, w4a16: 0.908, fp32: 0.908}
  transposed: {fp16: 0.923, int8: 0.942, w4a16: 0.908, fp32: 0.908}
  convolution-3d: {fp16: 0.923, int8: 0.942, w4a16: 0.908, fp32: 0.908}
  matrix-product: {fp16: 1.19, int8: 1.12, w4a16: 1.08, fp32: 1.08}
  matrix-vector: {fp16: 0.924, int8: 0.943, w4a16: 0.909, fp32: 0.908}
  attention: {fp16: 0.934, int8: 0.951, w4a16: 0.917, fp32: 0.917}
  recurrent: 0.883
  output-stage: {fp16: 0.639, int8: 0.584, w4a16: 0.664, fp32: 0.664}
  product-outputs: {fp16: 0.711, int8: 0.662, w4a16: 0.733, fp32: 0.733}
  fused-add: {fp16: 0.73, int8: 0.685, w4a16: 0.753, fp32: 0.753}
  table: {fp16: 0.637, int8: 0.529, w4a16: 0.632, fp32: 0.632}
  elementwise: {fp16: 0.741, int8: 0.68, w4a16: 0.755, fp32: 0.755}
  broadcast: {fp16: 0.721, int8: 0.671, w4a16: 0.742, fp32: 0.742}
  thin: {fp16: 0.721, int8: 0.671, w4a16: 0.742, fp32: 0.742}
  softmax: {fp16: 0.609, int8: 0.575, w4a16: 0.64, fp32: 0.64}
  normalization: {fp16: 0.706, int8: 0.658, w4a16: 0.729, fp32: 0.728}
  reduction: {fp16: 0.716, int8: 0.665, w4a16: 0.736, fp32: 0.736}
  pooling: {fp16: 0.679, int8: 0.637, w4a16: 0.706, fp32: 0.706}
  nearest-resize: {fp16: 0.709, int8: 0.655, w4a16: 0.728, fp32: 0.728}
  bilinear-resize: {fp16: 0.461, int8: 0.45, w4a16: 0.498, fp32: 0.498}
  transpose: {fp16: 0.752, int8: 0.695, w4a16: 0.769, fp32: 0.769}
  pixel-shuffle: {fp16: 0.721, int8: 0.671, w4a16: 0.742, fp32: 0.742}
  copy: {fp16: 0.694, int8: 0.624, w4a16: 0.705, fp32: 0.705}
  conversion: 0.651
  weights: {fp16: 0.789, int8: 0.824, w4a16: 0.876, fp32: 0.836}
  activations: {fp16: 0.838, int8: 0.789, w4a16: 0.851, fp32: 0.834}
  spills: {fp16: 0.676, int8: 0.634, w4a16: 0.707, fp32: 0.693}
  sram: {fp16: 0.95, int8: 0.755, w4a16: 0.879, fp32: 0.862}
  link: 0.834
  layer-overhead: 0.985
  inference-overhead: 0.901
  host-products: 0.86
  host-elements: 0.86
  handover: 0.86
provenance:
  work_rates: 'fitted: to 27 networks in latencies.csv, on 5 devices at once'
