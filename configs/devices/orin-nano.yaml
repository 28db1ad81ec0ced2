name: orin-nano
description: Like the GPU of a Jetson Orin Nano 8GB
family: orin
clock_mhz: 625.0
dram_bandwidth_gb_s: 68.0
dram_mib: 8192.0
work_rates:
  convolution: {fp16: 0.723, int8: 0.786, w4a16: 0.72, fp32: 0.719}
  pointwise: {fp16: 0.657, int8: 0.703, w4a16: 0.676, fp32: 0.676}
  first-layer: {fp16: 0.701, int8: 0.726, w4a16: 0.693, fp32: 0.693}
  depthwise: {fp16: 0.72, int8: 0.739, w4a16: 0.706, fp32: 0.706}
  grouped: {fp16: 0.722, int8: 0.734, w4a16: 0.705, fp32: 0.705}
  dilated: {fp16: 0.722, int8: 0.734, w4a16: 0.705, fp32: 0.705}
  transposed: {fp16: 0.722, int8: 0.734, w4a16: 0.705, fp32: 0.705}
  convolution-3d: {fp16: 0.722, int8: 0.734, w4a16: 0.705, fp32: 0.705}
  matrix-product: {fp16: 1.03, int8: 0.934, w4a16: 0.897, fp32: 0.896}
  matrix-vector: {fp16: 0.723, int8: 0.735, w4a16: 0.705, fp32: 0.705}
  attention: {fp16: 0.752, int8: 0.759, w4a16: 0.729, fp32: 0.729}
  recurrent: 0.675
  output-stage: {fp16: 0.458, int8: 0.432, w4a16: 0.49, fp32: 0.49}
  product-outputs: {fp16: 0.507, int8: 0.485, w4a16: 0.537, fp32: 0.537}
  fused-add: {fp16: 0.528, int8: 0.507, w4a16: 0.558, fp32: 0.558}
  table: {fp16: 0.461, int8: 0.392, w4a16: 0.469, fp32: 0.469}
  elementwise: {fp16: 0.535, int8: 0.503, w4a16: 0.559, fp32: 0.559}
  broadcast: {fp16: 0.524, int8: 0.499, w4a16: 0.552, fp32: 0.552}
  thin: {fp16: 0.523, int8: 0.497, w4a16: 0.551, fp32: 0.551}
  softmax: {fp16: 0.425, int8: 0.413, w4a16: 0.46, fp32: 0.46}
  normalization: {fp16: 0.501, int8: 0.48, w4a16: 0.532, fp32: 0.531}
  reduction: {fp16: 0.518, int8: 0.493, w4a16: 0.547, fp32: 0.547}
  pooling: {fp16: 0.495, int8: 0.474, w4a16: 0.526, fp32: 0.526}
  nearest-resize: {fp16: 0.503, int8: 0.474, w4a16: 0.53, fp32: 0.53}
  bilinear-resize: {fp16: 0.302, int8: 0.305, w4a16: 0.338, fp32: 0.338}
  transpose: {fp16: 0.541, int8: 0.512, w4a16: 0.567, fp32: 0.567}
  pixel-shuffle: {fp16: 0.523, int8: 0.497, w4a16: 0.551, fp32: 0.551}
  copy: {fp16: 0.49, int8: 0.453, w4a16: 0.513, fp32: 0.513}
  conversion: 0.458
  weights: {fp16: 0.796, int8: 0.812, w4a16: 0.848, fp32: 0.819}
  activations: {fp16: 0.854, int8: 0.778, w4a16: 0.838, fp32: 0.825}
  spills: {fp16: 0.673, int8: 0.592, w4a16: 0.674, fp32: 0.664}
  sram: {fp16: 0.929, int8: 0.735, w4a16: 0.846, fp32: 0.834}
  link: 0.808
  layer-overhead: 0.747
  inference-overhead: 0.684
  host-products: 0.66
  host-elements: 0.66
  handover: 0.66
provenance:
  work_rates: 'fitted: to 27 networks in latencies.csv, on 5 devices at once'
