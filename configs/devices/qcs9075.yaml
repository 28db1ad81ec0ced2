name: qcs9075
description: Like one of the two Hexagon v73 NPUs of Qualcomm's QCS9075, on the IQ-9075 kit
family: hexagon-float
vendor_compiler: {name: qnn, target: v73}
clock_mhz: 1420.0
dram_bandwidth_gb_s: 76.8
work_rates:
  convolution: {int8: 0.972, w8a16: 0.99, w4a16: 0.831, fp16: 0.45}
  pointwise: {int8: 0.964, w8a16: 0.92, w4a16: 0.818, fp16: 0.516}
  first-layer: {int8: 0.831, w8a16: 0.591, w4a16: 0.578, fp16: 0.262}
  depthwise: {int8: 1.05, w8a16: 0.984, w4a16: 0.936, fp16: 0.657}
  grouped: {int8: 0.882, w8a16: 0.869, w4a16: 0.783, fp16: 0.455}
  dilated: {int8: 0.289, w8a16: 0.296, w4a16: 0.259, fp16: 0.116}
  transposed: {int8: 0.889, w8a16: 0.84, w4a16: 0.757, fp16: 0.418}
  convolution-3d: {int8: 0.716, w8a16: 0.724, w4a16: 0.634, fp16: 0.333}
  matrix-product: {int8: 1.0, w8a16: 1.02, w4a16: 0.936, fp16: 0.434}
  matrix-vector: {int8: 0.799, w8a16: 0.765, w4a16: 0.67, fp16: 0.383}
  attention: {int8: 0.92, w8a16: 0.89, w4a16: 0.808, fp16: 0.435}
  recurrent: {int8: 0.624, w8a16: 0.624, w4a16: 0.624, fp16: 0.605}
  output-stage: {int8: 1.03, w8a16: 0.978, w4a16: 1.22, fp16: 1.11}
  product-outputs: {int8: 0.712, w8a16: 0.705, w4a16: 0.875, fp16: 0.709}
  gathering: {int8: 0.888, w8a16: 0.706, w4a16: 1.02, fp16: 0.982}
  fused-add: {int8: 1.02, w8a16: 0.929, w4a16: 1.18, fp16: 1.03}
  table: {int8: 0.658, w8a16: 0.532, w4a16: 0.763, fp16: 0.673}
  elementwise: {int8: 0.256, w8a16: 0.39, w4a16: 0.529, fp16: 0.68}
  broadcast: {int8: 0.602, w8a16: 0.52, w4a16: 0.738, fp16: 0.67}
  thin: {int8: 1.06, w8a16: 1.06, w4a16: 1.3, fp16: 1.2}
  softmax: {int8: 0.509, w8a16: 0.473, w4a16: 0.618, fp16: 0.313}
  normalization: {int8: 0.473, w8a16: 0.454, w4a16: 0.581, fp16: 0.451}
  reduction: {int8: 0.899, w8a16: 0.898, w4a16: 1.1, fp16: 0.959}
  pooling: {int8: 1.83, w8a16: 1.57, w4a16: 1.91, fp16: 1.64}
  nearest-resize: {int8: 0.727, w8a16: 0.713, w4a16: 0.893, fp16: 0.772}
  bilinear-resize: {int8: 0.923, w8a16: 0.994, w4a16: 1.17, fp16: 1.03}
  transpose: {int8: 0.327, w8a16: 0.338, w4a16: 0.397, fp16: 0.289}
  pixel-shuffle: {int8: 0.549, w8a16: 0.52, w4a16: 0.651, fp16: 0.531}
  copy: {int8: 0.805, w8a16: 0.823, w4a16: 0.985, fp16: 0.815}
  conversion: 0.882
  weights: {int8: 0.984, w8a16: 0.984, w4a16: 0.64, fp16: 0.963}
  activations: {int8: 0.924, w8a16: 0.924, w4a16: 0.672, fp16: 0.87}
  spills: {int8: 0.953, w8a16: 0.96, w4a16: 0.869, fp16: 0.96}
  sram: {int8: 0.945, w8a16: 0.945, w4a16: 0.792, fp16: 0.944}
  link: 0.945
  layer-overhead: 0.831
  product-overhead: {int8: 0.721, w8a16: 0.721, w4a16: 0.721, fp16: 0.712}
  inference-overhead: 0.804
  host-products: 0.828
  host-elements: 0.828
  handover: 0.828
provenance:
  clock_mhz: 'assumed: the highest clock that third parties report'
  cores: 'assumed: the chip is slower than a Snapdragon 8 Gen 3, so a model probably runs on one of its two NPUs'
  dram_bandwidth_gb_s: 'assumed: the peak of 96 bits of LPDDR5 at 3200 MHz, which third parties report'
  work_rates: 'fitted: to 60 networks in latencies.csv, on 6 devices at once'
