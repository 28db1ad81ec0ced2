name: qcs6490
description: Like the Hexagon v68 of Qualcomm's QCS6490, on the RB3 Gen 2 kit; integers only
family: hexagon
vendor_compiler: {name: qnn, target: v68}
clock_mhz: 732.0
array:
  pixels: [2, 4]
dram_bandwidth_gb_s: 25.6
inference_overhead_us: 300.0
operators: [convolution, matmul, recurrent, pooling, activation, elementwise, normalization, softmax, reduction,
  resize, movement, GridSample, CumSum, RandomNormalLike, RandomUniformLike]
lacking_operators: [Softsign, Erf, Sinh, Trilu, OneHot, MeanVarianceNormalization, Hardmax, RNN, ReduceL1, ReduceLogSumExp,
  Celu, ReduceProd, ReduceSumSquare, DynamicQuantizeLinear, MatMulInteger, ConvInteger, QLinearConv, QLinearMatMul,
  Scan, Selu, ThresholdedRelu, Sum, Mean, ReduceL2, GatherND, ScatterND, LpPool, IsNaN, LSTM, GRU]
refused_operators: [LSTM, GRU, LpPool, IsNaN, RoiAlign, If]
work_rates:
  convolution: {int8: 0.766, w8a16: 0.751, w4a16: 0.748}
  pointwise: {int8: 1.0, w8a16: 0.919, w4a16: 0.972}
  first-layer: {int8: 0.857, w8a16: 0.586, w4a16: 0.681}
  depthwise: {int8: 0.908, w8a16: 0.818, w4a16: 0.925}
  grouped: {int8: 0.843, w8a16: 0.798, w4a16: 0.855}
  dilated: {int8: 0.305, w8a16: 0.3, w4a16: 0.312}
  transposed: {int8: 0.817, w8a16: 0.741, w4a16: 0.794}
  convolution-3d: {int8: 0.687, w8a16: 0.667, w4a16: 0.694}
  matrix-product: {int8: 0.879, w8a16: 0.861, w4a16: 0.938}
  matrix-vector: {int8: 0.75, w8a16: 0.69, w4a16: 0.718}
  attention: {int8: 0.86, w8a16: 0.799, w4a16: 0.862}
  recurrent: 0.663
  output-stage: {int8: 1.17, w8a16: 1.11, w4a16: 1.38}
  product-outputs: {int8: 0.798, w8a16: 0.79, w4a16: 0.981}
  gathering: {int8: 0.991, w8a16: 0.788, w4a16: 1.14}
  fused-add: {int8: 1.16, w8a16: 1.06, w4a16: 1.34}
  table: {int8: 0.732, w8a16: 0.591, w4a16: 0.849}
  elementwise: {int8: 0.306, w8a16: 0.465, w4a16: 0.631}
  broadcast: {int8: 0.68, w8a16: 0.588, w4a16: 0.834}
  thin: {int8: 1.2, w8a16: 1.2, w4a16: 1.47}
  softmax: {int8: 0.543, w8a16: 0.506, w4a16: 0.66}
  normalization: {int8: 0.519, w8a16: 0.498, w4a16: 0.638}
  reduction: {int8: 1.01, w8a16: 1.01, w4a16: 1.24}
  pooling: {int8: 2.08, w8a16: 1.78, w4a16: 2.16}
  nearest-resize: {int8: 0.822, w8a16: 0.805, w4a16: 1.01}
  bilinear-resize: {int8: 1.03, w8a16: 1.11, w4a16: 1.32}
  transpose: {int8: 0.378, w8a16: 0.39, w4a16: 0.458}
  pixel-shuffle: {int8: 0.655, w8a16: 0.62, w4a16: 0.777}
  copy: {int8: 0.911, w8a16: 0.931, w4a16: 1.12}
  conversion: 0.996
  weights: {int8: 0.885, w8a16: 0.885, w4a16: 0.576}
  activations: {int8: 0.82, w8a16: 0.82, w4a16: 0.596}
  spills: {int8: 0.826, w8a16: 0.833, w4a16: 0.753}
  sram: {int8: 0.846, w8a16: 0.846, w4a16: 0.709}
  link: 0.846
  layer-overhead: 0.897
  product-overhead: 0.766
  inference-overhead: 0.847
  host-products: 0.854
  host-elements: 0.854
  handover: 0.854
provenance:
  clock_mhz: 'assumed: with 8,192 MACs, it gives the 12 TOPS of Qualcomm''s product page'
  dram_bandwidth_gb_s: 'assumed: the peak of 32 bits of LPDDR5 at 3200 MHz; the width is not published'
  inference_overhead_us: 'assumed: a prior, which `work_rates` corrects'
  operators: 'published: onnxruntime-qnn 2.9.0 for v68, which lacks the operators that v73 runs only in floating point'
  precision_rates: 'published: integers only, as Qualcomm''s runtime reports; that 16-bit activations take two passes is assumed'
  refused_operators: 'published: onnxruntime-qnn 2.9.0 fails on them for v68, because its quantiser leaves them in floating point'
  work_rates: 'fitted: to 60 networks in latencies.csv, on 6 devices at once'
