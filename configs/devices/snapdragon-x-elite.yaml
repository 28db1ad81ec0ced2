name: snapdragon-x-elite
description: Like the Hexagon v73 of the Snapdragon X Elite, in Qualcomm's reference laptop
family: hexagon-float
vendor_compiler: {name: qnn, target: v73}
clock_mhz: 1373.0
dram_bandwidth_gb_s: 136.0
dram_mib: 16384.0
work_rates:
  convolution: {int8: 1.18, w8a16: 1.18, w4a16: 1.12, fp16: 0.92}
  pointwise: {int8: 1.24, w8a16: 1.17, w4a16: 1.18, fp16: 1.13}
  first-layer: {int8: 1.15, w8a16: 0.802, w4a16: 0.891, fp16: 0.613}
  depthwise: {int8: 1.18, w8a16: 1.09, w4a16: 1.18, fp16: 1.25}
  grouped: {int8: 1.08, w8a16: 1.04, w4a16: 1.07, fp16: 0.943}
  dilated: {int8: 0.421, w8a16: 0.422, w4a16: 0.421, fp16: 0.285}
  transposed: {int8: 1.1, w8a16: 1.02, w4a16: 1.05, fp16: 0.874}
  convolution-3d: {int8: 0.909, w8a16: 0.901, w4a16: 0.897, fp16: 0.715}
  matrix-product: {int8: 1.19, w8a16: 1.19, w4a16: 1.24, fp16: 0.869}
  matrix-vector: {int8: 0.991, w8a16: 0.931, w4a16: 0.926, fp16: 0.802}
  attention: {int8: 1.15, w8a16: 1.09, w4a16: 1.13, fp16: 0.92}
  recurrent: {int8: 0.528, w8a16: 0.528, w4a16: 0.528, fp16: 0.512}
  output-stage: {int8: 1.09, w8a16: 1.03, w4a16: 1.29, fp16: 1.17}
  product-outputs: {int8: 0.762, w8a16: 0.755, w4a16: 0.937, fp16: 0.76}
  gathering: {int8: 0.883, w8a16: 0.702, w4a16: 1.02, fp16: 0.975}
  fused-add: {int8: 1.11, w8a16: 1.01, w4a16: 1.28, fp16: 1.12}
  table: {int8: 0.655, w8a16: 0.529, w4a16: 0.76, fp16: 0.67}
  elementwise: {int8: 0.281, w8a16: 0.427, w4a16: 0.58, fp16: 0.745}
  broadcast: {int8: 0.653, w8a16: 0.564, w4a16: 0.8, fp16: 0.726}
  thin: {int8: 1.09, w8a16: 1.09, w4a16: 1.33, fp16: 1.23}
  softmax: {int8: 0.539, w8a16: 0.502, w4a16: 0.655, fp16: 0.332}
  normalization: {int8: 0.488, w8a16: 0.468, w4a16: 0.6, fp16: 0.466}
  reduction: {int8: 0.951, w8a16: 0.949, w4a16: 1.17, fp16: 1.01}
  pooling: {int8: 1.93, w8a16: 1.66, w4a16: 2.01, fp16: 1.73}
  nearest-resize: {int8: 0.769, w8a16: 0.754, w4a16: 0.945, fp16: 0.816}
  bilinear-resize: {int8: 0.975, w8a16: 1.05, w4a16: 1.24, fp16: 1.09}
  transpose: {int8: 0.366, w8a16: 0.378, w4a16: 0.444, fp16: 0.324}
  pixel-shuffle: {int8: 0.638, w8a16: 0.604, w4a16: 0.757, fp16: 0.617}
  copy: {int8: 0.849, w8a16: 0.868, w4a16: 1.04, fp16: 0.86}
  conversion: 0.933
  weights: {int8: 0.488, w8a16: 0.488, w4a16: 0.318, fp16: 0.478}
  activations: {int8: 0.485, w8a16: 0.485, w4a16: 0.352, fp16: 0.456}
  spills: {int8: 0.547, w8a16: 0.551, w4a16: 0.499, fp16: 0.551}
  sram: {int8: 0.523, w8a16: 0.523, w4a16: 0.438, fp16: 0.522}
  link: 0.523
  layer-overhead: 0.687
  product-overhead: {int8: 0.598, w8a16: 0.598, w4a16: 0.598, fp16: 0.59}
  inference-overhead: 0.639
  host-products: 0.752
  host-elements: 0.752
  handover: 0.752
provenance:
  clock_mhz: 'assumed: with 16,384 MACs, it gives the 45 TOPS that the press reports'
  dram_bandwidth_gb_s: 'assumed: the peak of LPDDR5X-8533 that the press reports'
  dram_mib: 'assumed: a laptop with 16 GB'
  work_rates: 'fitted: to 60 networks in latencies.csv, on 6 devices at once'
