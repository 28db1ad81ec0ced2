name: imx93
description: 'Like NXP''s i.MX 93: an Ethos-U65 with 256 MACs and 384 KiB of SRAM'
class: soc
vendor: NXP
family: ethos-u65
vendor_compiler: {name: vela, target: ethos-u65-256}
toolchain: Vela, with the Ethos-U delegate of TensorFlow Lite 2.19; modelled as Vela 5.2.0
sram_kib: 384.0
host: {clock_mhz: 1700.0, vector_bits: 128, macs_per_cycle: 8.0, efficiency: 0.8, cycles_per_element: 1.0, bandwidth_gb_s: 3.0,
  handover_us: 100.0, cycles_per_copied_element: 0.25}
work_rates: {convolution: 0.745, pointwise: 1.01, first-layer: 0.871, depthwise: 1.01, grouped: 0.882, dilated: 0.882,
  transposed: 0.882, convolution-3d: 0.882, matrix-product: 0.871, matrix-vector: 0.882, attention: 0.785, recurrent: 0.895,
  output-stage: 0.851, product-outputs: 0.851, gathering: 0.851, fused-add: 0.851, table: 0.851, elementwise: 0.724,
  broadcast: 0.833, thin: 0.851, softmax: 0.849, normalization: 0.819, reduction: 0.851, pooling: 0.8, nearest-resize: 0.851,
  bilinear-resize: 0.851, transpose: 0.851, pixel-shuffle: 0.851, copy: 0.849, conversion: 0.851, weights: 0.906,
  activations: 0.873, spills: 0.896, sram: 0.896, link: 0.896, layer-overhead: 0.895, product-overhead: 0.895, inference-overhead: 0.895,
  host-products: 0.898, host-elements: 0.905, handover: 0.896}
provenance:
  clock_mhz: 'published: the Vela set-up on that page'
  dram_bandwidth_gb_s: 'published: the Vela set-up on that page, which is an assumption of Arm''s and no measurement'
  host: 'assumed: one Cortex-A55 core'
  sram_kib: 'published: Cargt i.MX 93 BSP documentation, NPU page'
  work_rates: 'fitted: to 7 networks in latencies.csv'
