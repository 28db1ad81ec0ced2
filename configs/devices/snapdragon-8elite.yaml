name: snapdragon-8elite
description: Like the Hexagon v79 of the Snapdragon 8 Elite, in a Galaxy S25
family: hexagon-float
vendor_compiler: {name: qnn, target: v79}
clock_mhz: 2600.0
dram_bandwidth_gb_s: 85.0
dram_mib: 12288.0
work_rates:
  convolution: {int8: 1.15, w8a16: 1.22, w4a16: 1.1, fp16: 0.846}
  pointwise: {int8: 1.25, w8a16: 1.25, w4a16: 1.19, fp16: 1.07}
  first-layer: {int8: 1.25, w8a16: 0.93, w4a16: 0.974, fp16: 0.629}
  depthwise: {int8: 1.25, w8a16: 1.23, w4a16: 1.25, fp16: 1.25}
  grouped: {int8: 1.13, w8a16: 1.16, w4a16: 1.12, fp16: 0.93}
  dilated: {int8: 0.443, w8a16: 0.475, w4a16: 0.445, fp16: 0.284}
  transposed: {int8: 1.12, w8a16: 1.11, w4a16: 1.07, fp16: 0.839}
  convolution-3d: {int8: 0.874, w8a16: 0.925, w4a16: 0.867, fp16: 0.65}
  matrix-product: {int8: 1.17, w8a16: 1.25, w4a16: 1.23, fp16: 0.81}
  matrix-vector: {int8: 1.03, w8a16: 1.03, w4a16: 0.963, fp16: 0.784}
  attention: {int8: 1.17, w8a16: 1.18, w4a16: 1.15, fp16: 0.883}
  recurrent: {int8: 1.17, w8a16: 1.17, w4a16: 1.17, fp16: 1.14}
  output-stage: {int8: 1.39, w8a16: 1.32, w4a16: 1.64, fp16: 1.49}
  product-outputs: {int8: 0.916, w8a16: 0.908, w4a16: 1.13, fp16: 0.913}
  gathering: {int8: 1.19, w8a16: 0.946, w4a16: 1.37, fp16: 1.32}
  fused-add: {int8: 1.36, w8a16: 1.24, w4a16: 1.57, fp16: 1.38}
  table: {int8: 0.856, w8a16: 0.692, w4a16: 0.993, fp16: 0.875}
  elementwise: {int8: 0.373, w8a16: 0.568, w4a16: 0.77, fp16: 0.99}
  broadcast: {int8: 0.755, w8a16: 0.653, w4a16: 0.925, fp16: 0.84}
  thin: {int8: 1.54, w8a16: 1.54, w4a16: 1.89, fp16: 1.75}
  softmax: {int8: 0.546, w8a16: 0.508, w4a16: 0.663, fp16: 0.336}
  normalization: {int8: 0.586, w8a16: 0.562, w4a16: 0.72, fp16: 0.559}
  reduction: {int8: 1.19, w8a16: 1.19, w4a16: 1.46, fp16: 1.27}
  pooling: {int8: 2.45, w8a16: 2.1, w4a16: 2.56, fp16: 2.2}
  nearest-resize: {int8: 0.965, w8a16: 0.946, w4a16: 1.19, fp16: 1.02}
  bilinear-resize: {int8: 1.21, w8a16: 1.3, w4a16: 1.54, fp16: 1.35}
  transpose: {int8: 0.432, w8a16: 0.446, w4a16: 0.525, fp16: 0.382}
  pixel-shuffle: {int8: 0.848, w8a16: 0.803, w4a16: 1.01, fp16: 0.82}
  copy: {int8: 1.06, w8a16: 1.09, w4a16: 1.3, fp16: 1.08}
  conversion: 1.17
  weights: {int8: 1.0, w8a16: 1.0, w4a16: 0.652, fp16: 0.981}
  activations: {int8: 1.0, w8a16: 1.0, w4a16: 0.727, fp16: 0.942}
  spills: {int8: 0.993, w8a16: 1.0, w4a16: 0.905, fp16: 1.0}
  sram: {int8: 1.0, w8a16: 1.0, w4a16: 0.838, fp16: 0.998}
  layer-overhead: 1.57
  product-overhead: {int8: 1.37, w8a16: 1.37, w4a16: 1.37, fp16: 1.36}
  inference-overhead: 1.7
  host-products: 1.12
  host-elements: 1.12
  handover: 1.12
provenance:
  clock_mhz: 'assumed: neither clock nor array is published; this gives the QCS8550''s array the 1.8 times its speed that is measured'
  dram_bandwidth_gb_s: 'assumed: the peak of 64 bits of LPDDR5X at 5300 MHz'
  dram_mib: 'assumed: a phone with 12 GB'
  work_rates: 'fitted: to 60 networks in latencies.csv, on 6 devices at once'
