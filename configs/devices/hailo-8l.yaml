name: hailo-8l
description: Like the Hailo-8L, which is half a Hailo-8, on four lanes of PCIe Gen3
family: hailo-8
cores: 256
pipeline: {controllers: 73.0}
sram_kib: 15461.0
work_rates:
  convolution: {int8: 0.843, w8a16: 0.859, int16: 0.859}
  pointwise: {int8: 0.68, w8a16: 0.82, int16: 0.82}
  first-layer: {int8: 0.849, w8a16: 0.867, int16: 0.867}
  depthwise: {int8: 0.587, w8a16: 0.65, int16: 0.65}
  grouped: {int8: 0.94, w8a16: 0.945, int16: 0.945}
  dilated: {int8: 0.826, w8a16: 0.852, int16: 0.852}
  transposed: {int8: 0.837, w8a16: 0.862, int16: 0.862}
  convolution-3d: {int8: 0.583, w8a16: 0.658, int16: 0.658}
  matrix-product: {int8: 1.49, w8a16: 1.25, int16: 1.25}
  matrix-vector: {int8: 0.823, w8a16: 0.85, int16: 0.85}
  attention: {int8: 0.866, w8a16: 0.886, int16: 0.886}
  recurrent: 0.991
  output-stage: {int8: 0.691, w8a16: 0.787, int16: 0.787}
  product-outputs: {int8: 0.691, w8a16: 0.787, int16: 0.787}
  gathering: {int8: 0.691, w8a16: 0.787, int16: 0.787}
  fused-add: {int8: 0.887, w8a16: 0.962, int16: 0.962}
  table: {int8: 0.691, w8a16: 0.787, int16: 0.787}
  elementwise: {int8: 0.614, w8a16: 0.716, int16: 0.716}
  broadcast: {int8: 0.713, w8a16: 0.808, int16: 0.808}
  thin: {int8: 0.692, w8a16: 0.787, int16: 0.787}
  softmax: {int8: 0.696, w8a16: 0.788, int16: 0.788}
  normalization: {int8: 0.225, w8a16: 0.306, int16: 0.306}
  reduction: {int8: 0.418, w8a16: 0.501, int16: 0.501}
  pooling: {int8: 0.649, w8a16: 0.75, int16: 0.75}
  nearest-resize: {int8: 0.685, w8a16: 0.779, int16: 0.779}
  bilinear-resize: {int8: 0.522, w8a16: 0.611, int16: 0.611}
  transpose: {int8: 0.943, w8a16: 1.04, int16: 1.04}
  pixel-shuffle: {int8: 0.75, w8a16: 0.851, int16: 0.851}
  copy: {int8: 0.672, w8a16: 0.768, int16: 0.768}
  conversion: 0.786
  stream: {int8: 0.729, w8a16: 0.799, int16: 0.799}
  weights: {int8: 0.727, w8a16: 0.708, int16: 0.708}
  activations: {int8: 0.727, w8a16: 0.708, int16: 0.708}
  spills: {int8: 0.727, w8a16: 0.708, int16: 0.708}
  sram: {int8: 0.727, w8a16: 0.708, int16: 0.708}
  link: 0.53
  context-weights: {int8: 0.725, w8a16: 0.683, int16: 0.683}
  context-tensors: 0.395
  context-setup: 1.5
  layer-overhead: 0.991
  product-overhead: 0.991
  inference-overhead: 0.991
  host-products: 0.848
  host-elements: 0.848
  handover: 0.848
provenance:
  cores: 'published: 13 TOPS, community.hailo.ai/t/what-are-differences-between-hailo-8-and-hailo-8l/1675'
  pipeline.controllers: 'fitted: to the networks that gain from a batch'
  sram_kib: 'fitted: to the networks that gain from a batch'
  work_rates: 'fitted: to 80 networks in latencies.csv, on 3 devices at once'
