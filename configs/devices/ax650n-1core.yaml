name: ax650n-1core
description: Like one of the three NPU cores of Axera's AX650N
family: ax650
sram_kib: 3925.0
work_rates: {convolution: 0.97, pointwise: 0.926, first-layer: 0.874, depthwise: 0.823, grouped: 0.903, dilated: 0.903,
  transposed: 0.903, convolution-3d: 0.903, matrix-product: 0.834, matrix-vector: 0.903, attention: 0.936, recurrent: 0.961,
  output-stage: 1.38, product-outputs: 1.09, gathering: 1.14, fused-add: 1.14, table: 0.927, elementwise: 1.08,
  broadcast: 1.14, thin: 1.14, softmax: 0.987, normalization: 0.801, reduction: 1.14, pooling: 0.947, nearest-resize: 1.11,
  bilinear-resize: 1.14, transpose: 1.09, pixel-shuffle: 1.14, copy: 0.647, conversion: 1.14, activations: 0.826,
  spills: 0.88, sram: 0.947, link: 0.947, layer-overhead: 0.906, product-overhead: 0.961, inference-overhead: 0.979,
  host-products: 0.986, host-elements: 0.986, handover: 0.986}
provenance:
  sram_kib: 'assumed: a third of the size in third parties'' notes'
  work_rates: 'fitted: to 19 networks in latencies.csv, on 3 devices at once'
