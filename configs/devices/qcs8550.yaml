name: qcs8550
description: Like the Hexagon v73 of Qualcomm's QCS8550
family: hexagon-float
vendor_compiler: {name: qnn, target: v73}
clock_mhz: 1465.0
dram_bandwidth_gb_s: 68.0
work_rates:
  convolution: {int8: 1.17, w8a16: 1.21, w4a16: 1.13, fp16: 0.89}
  pointwise: {int8: 1.22, w8a16: 1.18, w4a16: 1.17, fp16: 1.07}
  first-layer: {int8: 1.18, w8a16: 0.849, w4a16: 0.929, fp16: 0.611}
  depthwise: {int8: 1.22, w8a16: 1.15, w4a16: 1.23, fp16: 1.25}
  grouped: {int8: 1.09, w8a16: 1.09, w4a16: 1.1, fp16: 0.926}
  dilated: {int8: 0.412, w8a16: 0.426, w4a16: 0.417, fp16: 0.271}
  transposed: {int8: 1.1, w8a16: 1.05, w4a16: 1.06, fp16: 0.847}
  convolution-3d: {int8: 0.907, w8a16: 0.925, w4a16: 0.906, fp16: 0.692}
  matrix-product: {int8: 1.13, w8a16: 1.16, w4a16: 1.19, fp16: 0.803}
  matrix-vector: {int8: 1.0, w8a16: 0.969, w4a16: 0.948, fp16: 0.787}
  attention: {int8: 1.15, w8a16: 1.12, w4a16: 1.14, fp16: 0.891}
  recurrent: {int8: 1.05, w8a16: 1.05, w4a16: 1.05, fp16: 1.01}
  output-stage: {int8: 1.12, w8a16: 1.06, w4a16: 1.31, fp16: 1.19}
  product-outputs: {int8: 0.762, w8a16: 0.754, w4a16: 0.936, fp16: 0.759}
  gathering: {int8: 0.915, w8a16: 0.728, w4a16: 1.05, fp16: 1.01}
  fused-add: {int8: 1.09, w8a16: 0.993, w4a16: 1.26, fp16: 1.1}
  table: {int8: 0.68, w8a16: 0.549, w4a16: 0.788, fp16: 0.695}
  elementwise: {int8: 0.282, w8a16: 0.429, w4a16: 0.583, fp16: 0.749}
  broadcast: {int8: 0.634, w8a16: 0.549, w4a16: 0.778, fp16: 0.706}
  thin: {int8: 1.09, w8a16: 1.09, w4a16: 1.34, fp16: 1.24}
  softmax: {int8: 0.524, w8a16: 0.487, w4a16: 0.636, fp16: 0.322}
  normalization: {int8: 0.491, w8a16: 0.47, w4a16: 0.602, fp16: 0.468}
  reduction: {int8: 0.97, w8a16: 0.968, w4a16: 1.19, fp16: 1.03}
  pooling: {int8: 2.03, w8a16: 1.74, w4a16: 2.11, fp16: 1.82}
  nearest-resize: {int8: 0.781, w8a16: 0.766, w4a16: 0.96, fp16: 0.829}
  bilinear-resize: {int8: 0.997, w8a16: 1.07, w4a16: 1.27, fp16: 1.11}
  transpose: {int8: 0.359, w8a16: 0.37, w4a16: 0.435, fp16: 0.317}
  pixel-shuffle: {int8: 0.664, w8a16: 0.629, w4a16: 0.788, fp16: 0.642}
  copy: {int8: 0.863, w8a16: 0.882, w4a16: 1.06, fp16: 0.874}
  conversion: 0.951
  weights: {int8: 0.939, w8a16: 0.939, w4a16: 0.611, fp16: 0.919}
  activations: {int8: 0.941, w8a16: 0.941, w4a16: 0.684, fp16: 0.886}
  spills: {int8: 0.965, w8a16: 0.972, w4a16: 0.879, fp16: 0.972}
  sram: {int8: 0.956, w8a16: 0.956, w4a16: 0.801, fp16: 0.954}
  link: 0.956
  layer-overhead: 1.41
  product-overhead: {int8: 1.21, w8a16: 1.21, w4a16: 1.21, fp16: 1.2}
  inference-overhead: 1.46
  host-products: 1.02
  host-elements: 1.02
  handover: 1.02
provenance:
  clock_mhz: 'assumed: with 16,384 MACs, it gives the 48 TOPS that a QCS8550 module''s data sheet is said to list'
  dram_bandwidth_gb_s: 'assumed: the peak of 64 bits of LPDDR5X at 4266 MHz, which the same data sheet is said to list'
  work_rates: 'fitted: to 60 networks in latencies.csv, on 6 devices at once'
