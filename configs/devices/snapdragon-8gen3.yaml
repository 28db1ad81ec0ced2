name: snapdragon-8gen3
description: Like the Hexagon v75 of the Snapdragon 8 Gen 3, in a Galaxy S24
family: hexagon-float
vendor_compiler: {name: qnn, target: v75}
clock_mhz: 2050.0
dram_bandwidth_gb_s: 77.0
work_rates:
  convolution: {int8: 1.17, w8a16: 1.17, w4a16: 1.12, fp16: 0.851}
  pointwise: {int8: 1.25, w8a16: 1.17, w4a16: 1.19, fp16: 1.05}
  first-layer: {int8: 1.25, w8a16: 0.875, w4a16: 0.976, fp16: 0.62}
  depthwise: {int8: 1.25, w8a16: 1.15, w4a16: 1.25, fp16: 1.23}
  grouped: {int8: 1.14, w8a16: 1.1, w4a16: 1.14, fp16: 0.925}
  dilated: {int8: 0.437, w8a16: 0.44, w4a16: 0.44, fp16: 0.275}
  transposed: {int8: 1.13, w8a16: 1.05, w4a16: 1.08, fp16: 0.834}
  convolution-3d: {int8: 0.924, w8a16: 0.919, w4a16: 0.918, fp16: 0.675}
  matrix-product: {int8: 1.17, w8a16: 1.18, w4a16: 1.23, fp16: 0.798}
  matrix-vector: {int8: 1.04, w8a16: 0.976, w4a16: 0.975, fp16: 0.78}
  attention: {int8: 1.18, w8a16: 1.12, w4a16: 1.16, fp16: 0.878}
  recurrent: {int8: 1.07, w8a16: 1.07, w4a16: 1.07, fp16: 1.03}
  output-stage: {int8: 1.21, w8a16: 1.14, w4a16: 1.42, fp16: 1.29}
  product-outputs: {int8: 0.814, w8a16: 0.806, w4a16: 1.0, fp16: 0.812}
  gathering: {int8: 0.985, w8a16: 0.783, w4a16: 1.13, fp16: 1.09}
  fused-add: {int8: 1.17, w8a16: 1.07, w4a16: 1.36, fp16: 1.19}
  table: {int8: 0.732, w8a16: 0.591, w4a16: 0.849, fp16: 0.748}
  elementwise: {int8: 0.31, w8a16: 0.472, w4a16: 0.64, fp16: 0.823}
  broadcast: {int8: 0.68, w8a16: 0.588, w4a16: 0.833, fp16: 0.756}
  thin: {int8: 1.25, w8a16: 1.25, w4a16: 1.54, fp16: 1.42}
  softmax: {int8: 0.507, w8a16: 0.472, w4a16: 0.616, fp16: 0.312}
  normalization: {int8: 0.525, w8a16: 0.503, w4a16: 0.644, fp16: 0.5}
  reduction: {int8: 1.05, w8a16: 1.04, w4a16: 1.28, fp16: 1.12}
  pooling: {int8: 2.22, w8a16: 1.9, w4a16: 2.31, fp16: 1.99}
  nearest-resize: {int8: 0.846, w8a16: 0.829, w4a16: 1.04, fp16: 0.898}
  bilinear-resize: {int8: 1.07, w8a16: 1.15, w4a16: 1.36, fp16: 1.19}
  transpose: {int8: 0.387, w8a16: 0.4, w4a16: 0.47, fp16: 0.343}
  pixel-shuffle: {int8: 0.792, w8a16: 0.75, w4a16: 0.939, fp16: 0.766}
  copy: {int8: 0.931, w8a16: 0.952, w4a16: 1.14, fp16: 0.943}
  conversion: 1.04
  weights: {int8: 1.0, w8a16: 1.0, w4a16: 0.651, fp16: 0.979}
  activations: {int8: 1.0, w8a16: 1.0, w4a16: 0.727, fp16: 0.942}
  spills: {int8: 0.949, w8a16: 0.956, w4a16: 0.865, fp16: 0.956}
  sram: {int8: 0.99, w8a16: 0.99, w4a16: 0.83, fp16: 0.989}
  link: 0.991
  layer-overhead: 1.43
  product-overhead: {int8: 1.24, w8a16: 1.24, w4a16: 1.24, fp16: 1.22}
  inference-overhead: 1.49
  host-products: 1.05
  host-elements: 1.05
  handover: 1.05
provenance:
  clock_mhz: 'assumed: neither clock nor array is published; this gives the QCS8550''s array the 1.4 times its speed that is measured'
  dram_bandwidth_gb_s: 'assumed: the peak of 64 bits of LPDDR5X at 4800 MHz'
  work_rates: 'fitted: to 60 networks in latencies.csv, on 6 devices at once'
