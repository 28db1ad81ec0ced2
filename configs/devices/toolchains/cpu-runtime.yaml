operators: [all]
max_rank: 32
fusion: [activation, scale, add, silu, mish, pad]
in_place: true
provenance:
  fusion: 'assumed: what onnxruntime 1.32 was seen to fuse, and what a CPU runtime usually does'
  operators: 'assumed: a CPU runtime has a kernel for every operator of its format'
