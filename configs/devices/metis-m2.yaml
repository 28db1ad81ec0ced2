name: metis-m2
description: Like Axelera's Metis on an M.2 card. Each of its four cores runs a frame
family: metis
dram_bandwidth_gb_s: 17.0
dram_mib: 1024.0
work_rates: {convolution: 0.741, pointwise: 1.09, first-layer: 1.03, depthwise: 1.59, grouped: 0.994, dilated: 0.994,
  convolution-3d: 0.994, matrix-product: 0.994, matrix-vector: 1.03, attention: 0.994, recurrent: 1.05, output-stage: 1.4,
  product-outputs: 0.868, gathering: 0.867, fused-add: 0.899, table: 0.94, elementwise: 0.867, thin: 1.03, softmax: 0.867,
  normalization: 0.867, reduction: 0.867, pooling: 0.961, nearest-resize: 0.789, bilinear-resize: 0.867, transpose: 0.867,
  pixel-shuffle: 0.867, copy: 0.429, conversion: 0.878, weights: 0.922, activations: 0.772, sram: 0.954, link: 0.954,
  layer-overhead: 1.14, product-overhead: 1.05, inference-overhead: 1.05, host-products: 0.969, host-elements: 0.969,
  handover: 0.969}
provenance:
  dram_bandwidth_gb_s: 'assumed: the peak of 32 bits of LPDDR4X-4266'
  dram_mib: 'assumed: the default of axelera-ai-hub/voyager-sdk, docs/reference/compiler/compiler-config-ref.md'
  work_rates: 'fitted: to 23 networks in latencies.csv, on 2 devices at once'
