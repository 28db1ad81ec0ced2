name: hailo-8
description: Like the Hailo-8, a dataflow chip without DRAM, on four lanes of PCIe Gen3
family: hailo-8
cores: 512
pipeline: {controllers: 108.3}
sram_kib: 30923.0
work_rates:
  convolution: {int8: 0.78, w8a16: 0.831, int16: 0.831}
  pointwise: {int8: 0.528, w8a16: 0.665, int16: 0.665}
  first-layer: {int8: 0.766, w8a16: 0.817, int16: 0.817}
  depthwise: {int8: 0.558, w8a16: 0.646, int16: 0.646}
  grouped: {int8: 0.825, w8a16: 0.866, int16: 0.866}
  dilated: {int8: 0.735, w8a16: 0.793, int16: 0.793}
  transposed: {int8: 0.735, w8a16: 0.792, int16: 0.792}
  convolution-3d: {int8: 0.479, w8a16: 0.565, int16: 0.565}
  matrix-product: {int8: 1.49, w8a16: 1.3, int16: 1.3}
  matrix-vector: {int8: 0.732, w8a16: 0.791, int16: 0.791}
  attention: {int8: 0.771, w8a16: 0.825, int16: 0.825}
  recurrent: 0.77
  output-stage: {int8: 0.727, w8a16: 0.828, int16: 0.828}
  product-outputs: {int8: 0.727, w8a16: 0.828, int16: 0.828}
  gathering: {int8: 0.727, w8a16: 0.828, int16: 0.828}
  fused-add: {int8: 0.938, w8a16: 1.02, int16: 1.02}
  table: {int8: 0.727, w8a16: 0.828, int16: 0.828}
  elementwise: {int8: 0.647, w8a16: 0.754, int16: 0.754}
  broadcast: {int8: 0.743, w8a16: 0.842, int16: 0.842}
  thin: {int8: 0.728, w8a16: 0.828, int16: 0.828}
  softmax: {int8: 0.77, w8a16: 0.871, int16: 0.871}
  normalization: {int8: 0.222, w8a16: 0.302, int16: 0.302}
  reduction: {int8: 0.448, w8a16: 0.537, int16: 0.537}
  pooling: {int8: 0.681, w8a16: 0.787, int16: 0.787}
  nearest-resize: {int8: 0.723, w8a16: 0.823, int16: 0.823}
  bilinear-resize: {int8: 0.545, w8a16: 0.638, int16: 0.638}
  transpose: {int8: 1.01, w8a16: 1.11, int16: 1.11}
  pixel-shuffle: {int8: 0.773, w8a16: 0.877, int16: 0.877}
  copy: {int8: 0.705, w8a16: 0.805, int16: 0.805}
  conversion: 0.827
  stream: {int8: 0.792, w8a16: 0.868, int16: 0.868}
  weights: {int8: 0.843, w8a16: 0.822, int16: 0.822}
  activations: {int8: 0.843, w8a16: 0.822, int16: 0.822}
  spills: {int8: 0.843, w8a16: 0.822, int16: 0.822}
  sram: {int8: 0.843, w8a16: 0.822, int16: 0.822}
  link: 0.706
  context-weights: {int8: 0.927, w8a16: 0.873, int16: 0.873}
  context-tensors: 0.379
  context-setup: 1.1
  layer-overhead: 0.77
  product-overhead: 0.77
  inference-overhead: 0.77
  host-products: 0.825
  host-elements: 0.825
  handover: 0.825
provenance:
  cores: 'published: 26 TOPS, community.hailo.ai/t/what-are-differences-between-hailo-8-and-hailo-8l/1675'
  pipeline.controllers: 'fitted: to the networks that gain from a batch'
  sram_kib: 'fitted: to the networks that gain from a batch'
  work_rates: 'fitted: to 80 networks in latencies.csv, on 3 devices at once'
