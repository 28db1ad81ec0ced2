name: hailo-8l
description: Like the Hailo-8L, which is half a Hailo-8, on four lanes of PCIe Gen3
family: hailo-8
cores: 256
pipeline: {controllers: 73.0}
sram_kib: 15461.0
work_rates:
  convolution: {int8: 0.828, w8a16: 0.822, int16: 0.822}
  pointwise: {int8: 0.649, w8a16: 0.797, int16: 0.797}
  first-layer: {int8: 0.845, w8a16: 0.852, int16: 0.852}
  depthwise: {int8: 0.668, w8a16: 0.708, int16: 0.708}
  grouped: {int8: 0.569, w8a16: 0.643, int16: 0.643}
  dilated: {int8: 0.795, w8a16: 0.819, int16: 0.819}
  transposed: {int8: 0.851, w8a16: 0.863, int16: 0.863}
  convolution-3d: {int8: 0.568, w8a16: 0.637, int16: 0.637}
  matrix-product: {int8: 1.56, w8a16: 1.27, int16: 1.27}
  matrix-vector: {int8: 0.775, w8a16: 0.804, int16: 0.804}
  attention: {int8: 0.861, w8a16: 0.875, int16: 0.875}
  recurrent: 0.951
  fused-add: {int8: 0.455, w8a16: 0.597, int16: 0.597}
  elementwise: {int8: 0.358, w8a16: 0.492, int16: 0.492}
  broadcast: {int8: 0.529, w8a16: 0.673, int16: 0.673}
  thin: {int8: 0.544, w8a16: 0.688, int16: 0.688}
  softmax: {int8: 0.505, w8a16: 0.646, int16: 0.646}
  normalization: {int8: 0.213, w8a16: 0.315, int16: 0.315}
  reduction: {int8: 0.46, w8a16: 0.592, int16: 0.592}
  pooling: {int8: 0.556, w8a16: 0.702, int16: 0.702}
  nearest-resize: {int8: 0.582, w8a16: 0.729, int16: 0.729}
  bilinear-resize: {int8: 0.115, w8a16: 0.171, int16: 0.171}
  transpose: {int8: 0.787, w8a16: 0.956, int16: 0.956}
  pixel-shuffle: {int8: 0.585, w8a16: 0.739, int16: 0.739}
  copy: {int8: 0.527, w8a16: 0.67, int16: 0.67}
  conversion: 0.689
  stream: {int8: 0.65, w8a16: 0.744, int16: 0.744}
  activations: {int8: 0.707, w8a16: 0.684, int16: 0.684}
  link: 0.52
  context-weights: {int8: 0.727, w8a16: 0.674, int16: 0.674}
  context-tensors: 0.431
  context-setup: 1.5
  inference-overhead: 0.951
  host-products: 0.803
  host-elements: 0.803
  handover: 0.803
provenance:
  cores: 'published: 13 TOPS, community.hailo.ai/t/what-are-differences-between-hailo-8-and-hailo-8l/1675'
  pipeline.controllers: 'fitted: to the networks that gain from a batch'
  sram_kib: 'fitted: to the networks that gain from a batch'
  work_rates: 'fitted: to 80 networks in latencies.csv, on 3 devices at once'
