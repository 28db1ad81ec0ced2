name: bm1688-2core
description: Like both TPU cores of Sophgo's BM1688, working on one frame
family: bm1688
cores: 2
sram_kib: 4096.0
layer_overhead_cycles: 10000.0
work_rates:
  convolution: {int8: 0.61, fp16: 0.969}
  pointwise: {int8: 0.816, fp16: 0.904}
  first-layer: {int8: 0.756, fp16: 0.935}
  depthwise: {int8: 0.824, fp16: 0.974}
  grouped: {int8: 0.772, fp16: 0.936}
  dilated: {int8: 0.772, fp16: 0.936}
  transposed: {int8: 0.76, fp16: 0.936}
  convolution-3d: {int8: 0.772, fp16: 0.936}
  matrix-product: {int8: 0.791, fp16: 0.971}
  matrix-vector: {int8: 0.772, fp16: 0.936}
  attention: {int8: 0.776, fp16: 0.937}
  recurrent: 1.05
  output-stage: {int8: 1.6, fp16: 1.25}
  product-outputs: {int8: 1.37, fp16: 1.07}
  gathering: {int8: 1.39, fp16: 1.1}
  fused-add: {int8: 1.39, fp16: 1.1}
  table: {int8: 2.01, fp16: 1.25}
  elementwise: {int8: 1.75, fp16: 1.35}
  broadcast: {int8: 1.39, fp16: 1.1}
  thin: {int8: 1.39, fp16: 1.1}
  softmax: {int8: 1.62, fp16: 1.2}
  normalization: {int8: 1.34, fp16: 1.05}
  reduction: {int8: 1.39, fp16: 1.1}
  pooling: {int8: 1.42, fp16: 1.13}
  nearest-resize: {int8: 1.4, fp16: 1.1}
  bilinear-resize: {int8: 1.39, fp16: 1.1}
  transpose: {int8: 0.914, fp16: 0.723}
  pixel-shuffle: {int8: 1.39, fp16: 1.1}
  copy: {int8: 1.7, fp16: 1.37}
  conversion: 1.17
  weights: {int8: 0.658, fp16: 0.629}
  activations: {int8: 0.736, fp16: 0.734}
  spills: 0.776
  sram: 0.742
  link: 0.746
  layer-overhead: 1.03
  product-overhead: 1.05
  inference-overhead: 1.13
  host-products: 0.977
  host-elements: 0.977
  handover: 0.977
provenance:
  cores: 'published: sophgo/sophon-demo, the READMEs of its samples'
  layer_overhead_cycles: 'assumed: a prior; the cores wait for each other after a layer'
  sram_kib: 'assumed: the cores don''t share their memories, so a tensor stays on chip only if it fits in one'
  work_rates: 'fitted: to 6 networks in latencies.csv, on 3 devices at once'
