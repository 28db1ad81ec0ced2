name: orin-nano-super
description: Like the GPU of a Jetson Orin Nano 8GB in Super mode
family: orin
clock_mhz: 1020.0
dram_bandwidth_gb_s: 102.0
dram_mib: 8192.0
work_rates:
  convolution: {fp16: 0.902, int8: 0.98, w4a16: 0.897, fp32: 0.897}
  pointwise: {fp16: 0.819, int8: 0.876, w4a16: 0.843, fp32: 0.843}
  first-layer: {fp16: 0.874, int8: 0.905, w4a16: 0.864, fp32: 0.864}
  depthwise: {fp16: 0.898, int8: 0.922, w4a16: 0.88, fp32: 0.88}
  grouped: {fp16: 0.9, int8: 0.915, w4a16: 0.879, fp32: 0.878}
  dilated: {fp16: 0.9, int8: 0.915, w4a16: 0.879, fp32: 0.878}
  transposed: {fp16: 0.9, int8: 0.915, w4a16: 0.879, fp32: 0.878}
  convolution-3d: {fp16: 0.9, int8: 0.915, w4a16: 0.879, fp32: 0.878}
  matrix-product: {fp16: 1.29, int8: 1.16, w4a16: 1.12, fp32: 1.12}
  matrix-vector: {fp16: 0.901, int8: 0.916, w4a16: 0.88, fp32: 0.879}
  attention: {fp16: 0.937, int8: 0.946, w4a16: 0.909, fp32: 0.909}
  recurrent: 0.842
  output-stage: {fp16: 0.572, int8: 0.538, w4a16: 0.611, fp32: 0.611}
  product-outputs: {fp16: 0.632, int8: 0.605, w4a16: 0.67, fp32: 0.67}
  fused-add: {fp16: 0.658, int8: 0.633, w4a16: 0.696, fp32: 0.696}
  table: {fp16: 0.574, int8: 0.489, w4a16: 0.584, fp32: 0.584}
  elementwise: {fp16: 0.666, int8: 0.627, w4a16: 0.697, fp32: 0.697}
  broadcast: {fp16: 0.654, int8: 0.622, w4a16: 0.689, fp32: 0.689}
  thin: {fp16: 0.652, int8: 0.62, w4a16: 0.687, fp32: 0.687}
  softmax: {fp16: 0.53, int8: 0.515, w4a16: 0.574, fp32: 0.574}
  normalization: {fp16: 0.625, int8: 0.598, w4a16: 0.663, fp32: 0.663}
  reduction: {fp16: 0.646, int8: 0.615, w4a16: 0.682, fp32: 0.681}
  pooling: {fp16: 0.617, int8: 0.591, w4a16: 0.656, fp32: 0.656}
  nearest-resize: {fp16: 0.628, int8: 0.591, w4a16: 0.661, fp32: 0.66}
  bilinear-resize: {fp16: 0.376, int8: 0.38, w4a16: 0.421, fp32: 0.421}
  transpose: {fp16: 0.674, int8: 0.638, w4a16: 0.707, fp32: 0.707}
  pixel-shuffle: {fp16: 0.652, int8: 0.62, w4a16: 0.687, fp32: 0.687}
  copy: {fp16: 0.612, int8: 0.565, w4a16: 0.639, fp32: 0.639}
  conversion: 0.571
  weights: {fp16: 0.796, int8: 0.812, w4a16: 0.848, fp32: 0.819}
  activations: {fp16: 0.854, int8: 0.778, w4a16: 0.838, fp32: 0.825}
  spills: {fp16: 0.673, int8: 0.592, w4a16: 0.674, fp32: 0.664}
  sram: {fp16: 0.929, int8: 0.735, w4a16: 0.846, fp32: 0.834}
  link: 0.808
  layer-overhead: 0.932
  inference-overhead: 0.853
  host-products: 0.822
  host-elements: 0.822
  handover: 0.822
provenance:
  work_rates: 'fitted: to 27 networks in latencies.csv, on 5 devices at once'
