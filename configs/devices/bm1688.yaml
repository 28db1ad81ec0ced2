name: bm1688
description: Like one of the two TPU cores of Sophgo's BM1688
family: bm1688
sram_kib: 4096.0
work_rates:
  convolution: {int8: 0.624, fp16: 0.995}
  pointwise: {int8: 0.898, fp16: 1.0}
  first-layer: {int8: 0.822, fp16: 1.02}
  depthwise: {int8: 0.888, fp16: 1.06}
  grouped: {int8: 0.833, fp16: 1.01}
  dilated: {int8: 0.833, fp16: 1.01}
  transposed: {int8: 0.818, fp16: 1.01}
  convolution-3d: {int8: 0.833, fp16: 1.01}
  matrix-product: {int8: 0.871, fp16: 1.08}
  matrix-vector: {int8: 0.833, fp16: 1.01}
  attention: {int8: 0.837, fp16: 1.02}
  recurrent: 1.13
  output-stage: {int8: 1.69, fp16: 1.32}
  product-outputs: {int8: 1.44, fp16: 1.13}
  gathering: {int8: 1.46, fp16: 1.15}
  fused-add: {int8: 1.46, fp16: 1.15}
  table: {int8: 2.07, fp16: 1.29}
  elementwise: {int8: 1.85, fp16: 1.42}
  broadcast: {int8: 1.46, fp16: 1.15}
  thin: {int8: 1.46, fp16: 1.15}
  softmax: {int8: 1.69, fp16: 1.26}
  normalization: {int8: 1.42, fp16: 1.11}
  reduction: {int8: 1.46, fp16: 1.15}
  pooling: {int8: 1.5, fp16: 1.19}
  nearest-resize: {int8: 1.47, fp16: 1.16}
  bilinear-resize: {int8: 1.46, fp16: 1.15}
  transpose: {int8: 0.963, fp16: 0.762}
  pixel-shuffle: {int8: 1.46, fp16: 1.15}
  copy: {int8: 1.78, fp16: 1.44}
  conversion: 1.23
  weights: {int8: 1.0, fp16: 0.957}
  activations: {int8: 0.997, fp16: 0.993}
  layer-overhead: 1.1
  product-overhead: 1.13
  inference-overhead: 1.22
  host-products: 1.09
  host-elements: 1.09
  handover: 1.09
provenance:
  sram_kib: 'published: sophgo/tpu-mlir, include/tpu_mlir/Backend/BM168x'
  work_rates: 'fitted: to 6 networks in latencies.csv, on 3 devices at once'
