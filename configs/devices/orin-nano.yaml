name: orin-nano
description: Like the GPU of a Jetson Orin Nano 8GB
family: orin
clock_mhz: 625.0
dram_bandwidth_gb_s: 68.0
dram_mib: 8192.0
work_rates:
  convolution: {fp16: 0.813, int8: 0.875, w4a16: 0.808, fp32: 0.808}
  pointwise: {fp16: 0.729, int8: 0.794, w4a16: 0.76, fp32: 0.76}
  first-layer: {fp16: 0.8, int8: 0.82, w4a16: 0.789, fp32: 0.789}
  depthwise: {fp16: 0.824, int8: 0.835, w4a16: 0.805, fp32: 0.805}
  grouped: {fp16: 0.802, int8: 0.819, w4a16: 0.789, fp32: 0.789}
  dilated: {fp16: 0.802, int8: 0.819, w4a16: 0.789, fp32: 0.789}
  transposed: {fp16: 0.802, int8: 0.819, w4a16: 0.789, fp32: 0.789}
  convolution-3d: {fp16: 0.802, int8: 0.819, w4a16: 0.789, fp32: 0.789}
  matrix-product: {fp16: 1.04, int8: 0.973, w4a16: 0.938, fp32: 0.937}
  matrix-vector: {fp16: 0.803, int8: 0.82, w4a16: 0.79, fp32: 0.79}
  attention: {fp16: 0.812, int8: 0.827, w4a16: 0.797, fp32: 0.797}
  recurrent: 0.768
  output-stage: {fp16: 0.556, int8: 0.508, w4a16: 0.577, fp32: 0.577}
  product-outputs: {fp16: 0.618, int8: 0.576, w4a16: 0.637, fp32: 0.637}
  fused-add: {fp16: 0.634, int8: 0.596, w4a16: 0.655, fp32: 0.655}
  table: {fp16: 0.554, int8: 0.46, w4a16: 0.549, fp32: 0.549}
  elementwise: {fp16: 0.644, int8: 0.591, w4a16: 0.657, fp32: 0.657}
  broadcast: {fp16: 0.627, int8: 0.583, w4a16: 0.645, fp32: 0.645}
  thin: {fp16: 0.627, int8: 0.583, w4a16: 0.645, fp32: 0.645}
  softmax: {fp16: 0.53, int8: 0.5, w4a16: 0.557, fp32: 0.557}
  normalization: {fp16: 0.614, int8: 0.572, w4a16: 0.633, fp32: 0.633}
  reduction: {fp16: 0.622, int8: 0.578, w4a16: 0.64, fp32: 0.64}
  pooling: {fp16: 0.591, int8: 0.553, w4a16: 0.614, fp32: 0.614}
  nearest-resize: {fp16: 0.616, int8: 0.569, w4a16: 0.633, fp32: 0.633}
  bilinear-resize: {fp16: 0.401, int8: 0.391, w4a16: 0.433, fp32: 0.433}
  transpose: {fp16: 0.654, int8: 0.604, w4a16: 0.669, fp32: 0.669}
  pixel-shuffle: {fp16: 0.627, int8: 0.583, w4a16: 0.645, fp32: 0.645}
  copy: {fp16: 0.603, int8: 0.542, w4a16: 0.613, fp32: 0.613}
  conversion: 0.566
  weights: {fp16: 0.686, int8: 0.717, w4a16: 0.761, fp32: 0.727}
  activations: {fp16: 0.728, int8: 0.686, w4a16: 0.74, fp32: 0.725}
  spills: {fp16: 0.587, int8: 0.552, w4a16: 0.615, fp32: 0.602}
  sram: {fp16: 0.826, int8: 0.657, w4a16: 0.764, fp32: 0.749}
  link: 0.725
  layer-overhead: 0.857
  inference-overhead: 0.783
  host-products: 0.747
  host-elements: 0.747
  handover: 0.747
provenance:
  work_rates: 'fitted: to 27 networks in latencies.csv, on 5 devices at once'
