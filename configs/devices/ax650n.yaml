name: ax650n
description: Like all three NPU cores of Axera's AX650N, working on one frame
family: ax650
cores: 3
sram_kib: 11776.0
work_rates: {convolution: 1.04, pointwise: 0.994, first-layer: 0.942, depthwise: 0.916, grouped: 0.969, dilated: 0.969,
  transposed: 0.969, convolution-3d: 0.969, matrix-product: 0.889, matrix-vector: 0.969, attention: 0.992, recurrent: 0.96,
  output-stage: 1.21, product-outputs: 0.947, gathering: 0.997, fused-add: 0.991, table: 0.8, elementwise: 0.949,
  broadcast: 0.997, thin: 0.997, softmax: 0.846, normalization: 0.696, reduction: 0.996, pooling: 0.834, nearest-resize: 0.966,
  bilinear-resize: 0.997, transpose: 0.946, pixel-shuffle: 0.997, copy: 0.562, conversion: 0.996, activations: 0.815,
  spills: 0.875, sram: 0.941, link: 0.941, layer-overhead: 0.903, product-overhead: 0.96, inference-overhead: 0.985,
  host-products: 0.971, host-elements: 0.971, handover: 0.971}
provenance:
  cores: 'published: AXERA-TECH/ax-samples, benchmark'
  sram_kib: 'assumed: third parties'' notes'
  work_rates: 'fitted: to 19 networks in latencies.csv, on 3 devices at once'
