name: orin-nx
description: Like the GPU of a Jetson Orin NX 16GB, without its DLAs
family: orin
clock_mhz: 918.0
dram_bandwidth_gb_s: 102.0
dram_mib: 16384.0
work_rates:
  convolution: {fp16: 0.921, int8: 0.991, w4a16: 0.915, fp32: 0.915}
  pointwise: {fp16: 0.826, int8: 0.9, w4a16: 0.861, fp32: 0.861}
  first-layer: {fp16: 0.907, int8: 0.929, w4a16: 0.894, fp32: 0.894}
  depthwise: {fp16: 0.933, int8: 0.946, w4a16: 0.912, fp32: 0.912}
  grouped: {fp16: 0.909, int8: 0.928, w4a16: 0.894, fp32: 0.894}
  dilated: {fp16: 0.909, int8: 0.928, w4a16: 0.894, fp32: 0.894}
  transposed: {fp16: 0.909, int8: 0.928, w4a16: 0.894, fp32: 0.894}
  convolution-3d: {fp16: 0.909, int8: 0.928, w4a16: 0.894, fp32: 0.894}
  matrix-product: {fp16: 1.18, int8: 1.1, w4a16: 1.06, fp32: 1.06}
  matrix-vector: {fp16: 0.91, int8: 0.929, w4a16: 0.895, fp32: 0.895}
  attention: {fp16: 0.92, int8: 0.937, w4a16: 0.903, fp32: 0.903}
  recurrent: 0.87
  output-stage: {fp16: 0.629, int8: 0.575, w4a16: 0.654, fp32: 0.654}
  product-outputs: {fp16: 0.7, int8: 0.652, w4a16: 0.722, fp32: 0.722}
  fused-add: {fp16: 0.719, int8: 0.675, w4a16: 0.742, fp32: 0.742}
  table: {fp16: 0.627, int8: 0.521, w4a16: 0.622, fp32: 0.622}
  elementwise: {fp16: 0.73, int8: 0.67, w4a16: 0.744, fp32: 0.744}
  broadcast: {fp16: 0.711, int8: 0.661, w4a16: 0.731, fp32: 0.731}
  thin: {fp16: 0.711, int8: 0.661, w4a16: 0.731, fp32: 0.731}
  softmax: {fp16: 0.6, int8: 0.566, w4a16: 0.631, fp32: 0.631}
  normalization: {fp16: 0.695, int8: 0.649, w4a16: 0.718, fp32: 0.718}
  reduction: {fp16: 0.705, int8: 0.655, w4a16: 0.725, fp32: 0.725}
  pooling: {fp16: 0.669, int8: 0.627, w4a16: 0.695, fp32: 0.695}
  nearest-resize: {fp16: 0.698, int8: 0.645, w4a16: 0.717, fp32: 0.717}
  bilinear-resize: {fp16: 0.454, int8: 0.443, w4a16: 0.49, fp32: 0.49}
  transpose: {fp16: 0.741, int8: 0.684, w4a16: 0.758, fp32: 0.758}
  pixel-shuffle: {fp16: 0.711, int8: 0.661, w4a16: 0.731, fp32: 0.731}
  copy: {fp16: 0.684, int8: 0.615, w4a16: 0.695, fp32: 0.695}
  conversion: 0.641
  weights: {fp16: 0.777, int8: 0.812, w4a16: 0.863, fp32: 0.824}
  activations: {fp16: 0.825, int8: 0.777, w4a16: 0.838, fp32: 0.822}
  spills: {fp16: 0.666, int8: 0.625, w4a16: 0.696, fp32: 0.683}
  sram: {fp16: 0.936, int8: 0.744, w4a16: 0.866, fp32: 0.849}
  link: 0.821
  layer-overhead: 0.971
  inference-overhead: 0.887
  host-products: 0.847
  host-elements: 0.847
  handover: 0.847
provenance:
  work_rates: 'fitted: to 27 networks in latencies.csv, on 5 devices at once'
