name: ax630c
description: Like the NPU of Axera's AX630C
family: axera
toolchain: Pulsar2 2.5, with the AX650's operators
clock_mhz: 800.0
sram_kib: 2560.0
dram_bandwidth_gb_s: 8.5
dram_mib: 2048.0
host: {clock_mhz: 1200.0, vector_bits: 128, macs_per_cycle: 4.0, efficiency: 0.8, bandwidth_gb_s: 3.0, cycles_per_element: 1.0,
  cycles_per_copied_element: 0.25}
work_rates: {convolution: 0.839, pointwise: 0.969, first-layer: 0.881, depthwise: 0.882, grouped: 0.865, dilated: 0.865,
  transposed: 0.865, convolution-3d: 0.865, matrix-product: 0.732, matrix-vector: 0.864, attention: 0.888, recurrent: 0.789,
  output-stage: 0.654, product-outputs: 0.491, gathering: 0.52, fused-add: 0.516, table: 0.414, elementwise: 0.49,
  broadcast: 0.52, thin: 0.52, softmax: 0.439, normalization: 0.351, reduction: 0.52, pooling: 0.423, nearest-resize: 0.504,
  bilinear-resize: 0.52, transpose: 0.492, pixel-shuffle: 0.52, copy: 0.282, conversion: 0.52, weights: 0.901, activations: 0.706,
  spills: 0.755, sram: 0.817, link: 0.817, layer-overhead: 0.75, product-overhead: 0.789, inference-overhead: 0.81,
  host-products: 0.762, host-elements: 0.762, handover: 0.762}
provenance:
  clock_mhz: 'assumed: the clock at which the array gives the published 3.2 TOPS'
  dram_bandwidth_gb_s: 'assumed: the peak of 16 bits of LPDDR4X-4266, chosen with the measurements in view'
  dram_mib: 'assumed: a board with 2 GB'
  host: 'assumed: one Cortex-A53 core'
  work_rates: 'fitted: to 19 networks in latencies.csv, on 3 devices at once'
