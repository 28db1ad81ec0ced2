class: soc
vendor: Sophgo
timing: tiled
compiled_by: tpu-mlir
efficiency: 0.8
vector_precision_rates: {fp16: 0.5}
engine_overlap: 0.0
weight_overlap: 0.5
activation_overlap: 0.5
spilled_share: 0.5
layouts: [NCHW]
layer_overhead_cycles: 2000.0
step_overhead_cycles: 5000.0
inference_overhead_us: 100.0
provenance:
  activation_overlap: 'assumed: engines and transfers overlap only in part'
  device: 'assumed: not published; typical of such a design'
  efficiency: 'assumed: a prior, which `work_rates` corrects'
  engine_overlap: 'assumed: the lanes run one instruction at a time'
  inference_overhead_us: 'assumed: a prior, which `work_rates` corrects'
  layer_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  layouts: 'assumed: channels are dealt out to the lanes'
  spilled_share: 'assumed: the compiler runs neighbouring layers tile by tile, so only a share of a large tensor leaves the chip'
  step_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  vector_precision_rates: 'assumed: a lane works on a fixed number of bytes'
  weight_overlap: 'assumed: engines and transfers overlap only in part'
