name: agx-orin
description: Like the GPU of a Jetson AGX Orin 64GB, without its DLAs
family: orin
clock_mhz: 1300.0
dram_bandwidth_gb_s: 204.8
dram_mib: 65536.0
cores: 16
sram_kib: 4096.0
work_rates:
  convolution: {fp16: 1.0, int8: 1.09, w4a16: 0.994, fp32: 0.994}
  pointwise: {fp16: 0.908, int8: 0.971, w4a16: 0.935, fp32: 0.934}
  first-layer: {fp16: 0.968, int8: 1.0, w4a16: 0.958, fp32: 0.958}
  depthwise: {fp16: 0.995, int8: 1.02, w4a16: 0.976, fp32: 0.975}
  grouped: {fp16: 0.998, int8: 1.01, w4a16: 0.974, fp32: 0.974}
  dilated: {fp16: 0.998, int8: 1.01, w4a16: 0.974, fp32: 0.974}
  transposed: {fp16: 0.998, int8: 1.01, w4a16: 0.974, fp32: 0.974}
  convolution-3d: {fp16: 0.998, int8: 1.01, w4a16: 0.974, fp32: 0.974}
  matrix-product: {fp16: 1.42, int8: 1.29, w4a16: 1.24, fp32: 1.24}
  matrix-vector: {fp16: 0.999, int8: 1.02, w4a16: 0.975, fp32: 0.974}
  attention: {fp16: 1.04, int8: 1.05, w4a16: 1.01, fp32: 1.01}
  recurrent: 0.933
  output-stage: {fp16: 0.633, int8: 0.596, w4a16: 0.677, fp32: 0.677}
  product-outputs: {fp16: 0.701, int8: 0.67, w4a16: 0.743, fp32: 0.743}
  fused-add: {fp16: 0.729, int8: 0.701, w4a16: 0.771, fp32: 0.771}
  table: {fp16: 0.637, int8: 0.542, w4a16: 0.648, fp32: 0.647}
  elementwise: {fp16: 0.739, int8: 0.695, w4a16: 0.772, fp32: 0.772}
  broadcast: {fp16: 0.725, int8: 0.689, w4a16: 0.763, fp32: 0.763}
  thin: {fp16: 0.722, int8: 0.687, w4a16: 0.761, fp32: 0.761}
  softmax: {fp16: 0.587, int8: 0.57, w4a16: 0.636, fp32: 0.636}
  normalization: {fp16: 0.692, int8: 0.663, w4a16: 0.734, fp32: 0.734}
  reduction: {fp16: 0.716, int8: 0.682, w4a16: 0.755, fp32: 0.755}
  pooling: {fp16: 0.684, int8: 0.655, w4a16: 0.728, fp32: 0.727}
  nearest-resize: {fp16: 0.696, int8: 0.655, w4a16: 0.732, fp32: 0.732}
  bilinear-resize: {fp16: 0.417, int8: 0.421, w4a16: 0.467, fp32: 0.467}
  transpose: {fp16: 0.747, int8: 0.707, w4a16: 0.784, fp32: 0.784}
  pixel-shuffle: {fp16: 0.722, int8: 0.687, w4a16: 0.761, fp32: 0.761}
  copy: {fp16: 0.678, int8: 0.626, w4a16: 0.709, fp32: 0.709}
  conversion: 0.633
  weights: {fp16: 0.796, int8: 0.812, w4a16: 0.848, fp32: 0.819}
  activations: {fp16: 0.854, int8: 0.778, w4a16: 0.838, fp32: 0.825}
  spills: {fp16: 0.673, int8: 0.592, w4a16: 0.674, fp32: 0.664}
  sram: {fp16: 0.929, int8: 0.735, w4a16: 0.846, fp32: 0.834}
  link: 0.808
  layer-overhead: 1.03
  inference-overhead: 0.945
  host-products: 0.912
  host-elements: 0.912
  handover: 0.912
provenance:
  work_rates: 'fitted: to 27 networks in latencies.csv, on 5 devices at once'
