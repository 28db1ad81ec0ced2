name: metis-pcie
description: Like Axelera's Metis on a PCIe card. Each of its four cores runs a frame
family: metis
dram_bandwidth_gb_s: 34.1
dram_mib: 4096.0
work_rates: {convolution: 0.732, pointwise: 1.02, first-layer: 0.992, depthwise: 1.41, grouped: 0.941, dilated: 0.941,
  transposed: 0.949, convolution-3d: 0.941, matrix-product: 0.941, matrix-vector: 0.965, attention: 0.941, recurrent: 0.935,
  output-stage: 1.98, product-outputs: 1.24, gathering: 1.24, fused-add: 1.29, table: 1.44, elementwise: 1.24, broadcast: 1.38,
  thin: 1.44, softmax: 1.24, normalization: 1.24, reduction: 1.24, pooling: 1.34, nearest-resize: 1.14, bilinear-resize: 1.24,
  transpose: 1.24, pixel-shuffle: 1.24, copy: 0.653, conversion: 1.29, weights: 0.899, activations: 0.749, spills: 0.961,
  sram: 0.929, link: 0.929, layer-overhead: 0.98, product-overhead: 0.935, inference-overhead: 0.935}
provenance:
  dram_bandwidth_gb_s: 'assumed: the peak of 64 bits of LPDDR4X-4266'
  dram_mib: 'assumed: a card with 4 GB'
  work_rates: 'fitted: to 23 networks in latencies.csv, on 2 devices at once'
