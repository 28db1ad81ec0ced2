name: agx-orin
description: Like the GPU of a Jetson AGX Orin 64GB, without its DLAs
family: orin
clock_mhz: 1300.0
dram_bandwidth_gb_s: 204.8
dram_mib: 65536.0
cores: 16
sram_kib: 4096.0
work_rates:
  convolution: {fp16: 0.984, int8: 1.06, w4a16: 0.978, fp32: 0.978}
  pointwise: {fp16: 0.882, int8: 0.961, w4a16: 0.92, fp32: 0.92}
  first-layer: {fp16: 0.969, int8: 0.993, w4a16: 0.955, fp32: 0.955}
  depthwise: {fp16: 0.997, int8: 1.01, w4a16: 0.975, fp32: 0.974}
  grouped: {fp16: 0.971, int8: 0.992, w4a16: 0.956, fp32: 0.955}
  dilated: {fp16: 0.971, int8: 0.992, w4a16: 0.956, fp32: 0.955}
  transposed: {fp16: 0.971, int8: 0.992, w4a16: 0.956, fp32: 0.955}
  convolution-3d: {fp16: 0.971, int8: 0.992, w4a16: 0.956, fp32: 0.955}
  matrix-product: {fp16: 1.26, int8: 1.18, w4a16: 1.14, fp32: 1.14}
  matrix-vector: {fp16: 0.972, int8: 0.993, w4a16: 0.957, fp32: 0.956}
  attention: {fp16: 0.983, int8: 1.0, w4a16: 0.965, fp32: 0.965}
  recurrent: 0.93
  output-stage: {fp16: 0.673, int8: 0.615, w4a16: 0.699, fp32: 0.699}
  product-outputs: {fp16: 0.748, int8: 0.697, w4a16: 0.772, fp32: 0.772}
  fused-add: {fp16: 0.768, int8: 0.721, w4a16: 0.793, fp32: 0.793}
  table: {fp16: 0.67, int8: 0.557, w4a16: 0.665, fp32: 0.665}
  elementwise: {fp16: 0.78, int8: 0.716, w4a16: 0.795, fp32: 0.795}
  broadcast: {fp16: 0.759, int8: 0.706, w4a16: 0.781, fp32: 0.781}
  thin: {fp16: 0.759, int8: 0.706, w4a16: 0.781, fp32: 0.781}
  softmax: {fp16: 0.641, int8: 0.605, w4a16: 0.674, fp32: 0.674}
  normalization: {fp16: 0.743, int8: 0.693, w4a16: 0.767, fp32: 0.767}
  reduction: {fp16: 0.753, int8: 0.7, w4a16: 0.775, fp32: 0.775}
  pooling: {fp16: 0.715, int8: 0.67, w4a16: 0.743, fp32: 0.743}
  nearest-resize: {fp16: 0.746, int8: 0.689, w4a16: 0.766, fp32: 0.766}
  bilinear-resize: {fp16: 0.485, int8: 0.473, w4a16: 0.524, fp32: 0.524}
  transpose: {fp16: 0.791, int8: 0.731, w4a16: 0.81, fp32: 0.81}
  pixel-shuffle: {fp16: 0.759, int8: 0.706, w4a16: 0.781, fp32: 0.781}
  copy: {fp16: 0.731, int8: 0.657, w4a16: 0.742, fp32: 0.742}
  conversion: 0.685
  weights: {fp16: 0.83, int8: 0.868, w4a16: 0.922, fp32: 0.88}
  activations: {fp16: 0.882, int8: 0.831, w4a16: 0.896, fp32: 0.878}
  spills: {fp16: 0.711, int8: 0.668, w4a16: 0.744, fp32: 0.729}
  sram: {fp16: 1.0, int8: 0.795, w4a16: 0.925, fp32: 0.907}
  link: 0.877
  layer-overhead: 1.04
  inference-overhead: 0.948
  host-products: 0.905
  host-elements: 0.905
  handover: 0.905
provenance:
  work_rates: 'fitted: to 27 networks in latencies.csv, on 5 devices at once'
