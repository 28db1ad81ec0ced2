name: hailo-8
description: Like the Hailo-8, a dataflow chip without DRAM, on four lanes of PCIe Gen3
family: hailo-8
cores: 512
pipeline: {controllers: 108.3}
sram_kib: 30923.0
work_rates:
  convolution: {int8: 0.761, w8a16: 0.806, int16: 0.806}
  pointwise: {int8: 0.469, w8a16: 0.615, int16: 0.615}
  first-layer: {int8: 0.744, w8a16: 0.801, int16: 0.801}
  depthwise: {int8: 0.634, w8a16: 0.717, int16: 0.717}
  grouped: {int8: 0.49, w8a16: 0.591, int16: 0.591}
  dilated: {int8: 0.693, w8a16: 0.761, int16: 0.761}
  transposed: {int8: 0.733, w8a16: 0.793, int16: 0.793}
  convolution-3d: {int8: 0.464, w8a16: 0.554, int16: 0.554}
  matrix-product: {int8: 1.51, w8a16: 1.31, int16: 1.31}
  matrix-vector: {int8: 0.677, w8a16: 0.749, int16: 0.749}
  attention: {int8: 0.748, w8a16: 0.812, int16: 0.812}
  recurrent: 0.733
  fused-add: {int8: 0.512, w8a16: 0.672, int16: 0.672}
  elementwise: {int8: 0.413, w8a16: 0.568, int16: 0.568}
  broadcast: {int8: 0.596, w8a16: 0.758, int16: 0.758}
  thin: {int8: 0.619, w8a16: 0.783, int16: 0.783}
  softmax: {int8: 0.575, w8a16: 0.736, int16: 0.736}
  normalization: {int8: 0.219, w8a16: 0.324, int16: 0.324}
  reduction: {int8: 0.527, w8a16: 0.678, int16: 0.678}
  pooling: {int8: 0.639, w8a16: 0.807, int16: 0.807}
  nearest-resize: {int8: 0.658, w8a16: 0.824, int16: 0.824}
  bilinear-resize: {int8: 0.134, w8a16: 0.2, int16: 0.2}
  transpose: {int8: 0.906, w8a16: 1.1, int16: 1.1}
  pixel-shuffle: {int8: 0.662, w8a16: 0.836, int16: 0.836}
  copy: {int8: 0.595, w8a16: 0.757, int16: 0.757}
  conversion: 0.784
  stream: {int8: 0.805, w8a16: 0.921, int16: 0.921}
  activations: {int8: 0.836, w8a16: 0.81, int16: 0.81}
  link: 0.7
  context-weights: {int8: 0.934, w8a16: 0.866, int16: 0.866}
  context-tensors: 0.431
  context-setup: 1.09
  inference-overhead: 0.733
  host-products: 0.796
  host-elements: 0.796
  handover: 0.796
provenance:
  cores: 'published: 26 TOPS, community.hailo.ai/t/what-are-differences-between-hailo-8-and-hailo-8l/1675'
  pipeline.controllers: 'fitted: to the networks that gain from a batch'
  sram_kib: 'fitted: to the networks that gain from a batch'
  work_rates: 'fitted: to 80 networks in latencies.csv, on 3 devices at once'
