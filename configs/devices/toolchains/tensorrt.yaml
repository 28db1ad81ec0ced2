toolchain: TensorRT 8.5 to 10, with the operators of 10.15
operators: [all]
lacking_operators: [ConvInteger, MatMulInteger, QLinearConv, QLinearMatMul, DynamicQuantizeLinear, Bernoulli, BitShift,
  BitwiseAnd, BitwiseNot, BitwiseOr, BitwiseXor, Compress, ConcatFromSequence, MaxUnpool, Multinomial, SequenceAt,
  SequenceConstruct, SequenceEmpty, SequenceErase, SequenceInsert, SequenceLength]
max_rank: 8
fallback: none
limits:
  pooling: {max_dilation: 1}
fusion: [activation, scale, add, pad, concat, chain, silu, mish, attention]
in_place: true
provenance:
  fallback: 'assumed: the parser stops at an operator that it lacks, unless the user writes a plug-in'
  fusion: 'assumed: a build log from an Orin shows SiLU fused, and copies for Split (ultralytics/ultralytics, issue 17640)'
  lacking_operators: 'published: onnx/onnx-tensorrt, docs/operators.md, for TensorRT 10.15'
  limits: 'published: onnx/onnx-tensorrt, docs/operators.md, for TensorRT 10.15; it omits cubic Resize, which is allowed here because TensorRT''s own API has it'
  operators: 'published: onnx/onnx-tensorrt, docs/operators.md, for TensorRT 10.15'
