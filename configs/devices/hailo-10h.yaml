name: hailo-10h
description: Like the Hailo-10H, a dataflow chip that loads its contexts from a DRAM of its own
family: hailo
toolchain: Hailo Dataflow Compiler 5.2.0
extra_operators: [RMSNormalization, Expand]
precision_rates: {w4a8: 1.0}
clock_mhz: 500.0
cores: 320
pipeline: {controllers: 79.4, controller_setup_us: 2.5, context_switch_us: 330.0}
sram_kib: 19327.0
dram_bandwidth_gb_s: 10.0
host: {link_gb_s: 0.985}
work_rates:
  convolution: {int8: 0.824, w8a16: 0.846, int16: 0.846, w4a8: 0.846}
  pointwise: {int8: 0.611, w8a16: 0.742, int16: 0.742, w4a8: 0.742}
  first-layer: {int8: 0.863, w8a16: 0.887, int16: 0.887, w4a8: 0.887}
  depthwise: {int8: 0.652, w8a16: 0.728, int16: 0.728, w4a8: 0.728}
  grouped: {int8: 0.897, w8a16: 0.908, int16: 0.908, w4a8: 0.908}
  dilated: {int8: 0.834, w8a16: 0.867, int16: 0.867, w4a8: 0.867}
  transposed: {int8: 0.835, w8a16: 0.867, int16: 0.867, w4a8: 0.867}
  convolution-3d: {int8: 0.616, w8a16: 0.7, int16: 0.7, w4a8: 0.7}
  matrix-product: {int8: 1.61, w8a16: 1.36, int16: 1.36, w4a8: 1.36}
  matrix-vector: {int8: 0.825, w8a16: 0.858, int16: 0.858, w4a8: 0.858}
  attention: {int8: 0.879, w8a16: 0.906, int16: 0.906, w4a8: 0.906}
  recurrent: 0.911
  output-stage: {int8: 0.72, w8a16: 0.82, int16: 0.82, w4a8: 0.82}
  product-outputs: {int8: 0.72, w8a16: 0.82, int16: 0.82, w4a8: 0.82}
  gathering: {int8: 0.72, w8a16: 0.82, int16: 0.82, w4a8: 0.82}
  fused-add: {int8: 0.895, w8a16: 0.971, int16: 0.971, w4a8: 0.971}
  table: {int8: 0.72, w8a16: 0.82, int16: 0.82, w4a8: 0.82}
  elementwise: {int8: 0.629, w8a16: 0.733, int16: 0.733, w4a8: 0.733}
  broadcast: {int8: 0.732, w8a16: 0.83, int16: 0.83, w4a8: 0.83}
  thin: {int8: 0.721, w8a16: 0.82, int16: 0.82, w4a8: 0.82}
  softmax: {int8: 0.756, w8a16: 0.855, int16: 0.855, w4a8: 0.855}
  normalization: {int8: 0.246, w8a16: 0.335, int16: 0.335, w4a8: 0.335}
  reduction: {int8: 0.457, w8a16: 0.548, int16: 0.548, w4a8: 0.548}
  pooling: {int8: 0.643, w8a16: 0.743, int16: 0.743, w4a8: 0.743}
  nearest-resize: {int8: 0.723, w8a16: 0.823, int16: 0.823, w4a8: 0.823}
  bilinear-resize: {int8: 0.563, w8a16: 0.659, int16: 0.659, w4a8: 0.659}
  transpose: {int8: 0.993, w8a16: 1.09, int16: 1.09, w4a8: 1.09}
  pixel-shuffle: {int8: 0.668, w8a16: 0.758, int16: 0.758, w4a8: 0.758}
  copy: {int8: 0.702, w8a16: 0.802, int16: 0.802, w4a8: 0.802}
  conversion: 0.819
  stream: {int8: 0.818, w8a16: 0.897, int16: 0.897, w4a8: 0.897}
  weights: {int8: 0.832, w8a16: 0.811, int16: 0.811, w4a8: 0.78}
  activations: {int8: 0.832, w8a16: 0.811, int16: 0.811, w4a8: 0.78}
  spills: {int8: 0.832, w8a16: 0.811, int16: 0.811, w4a8: 0.78}
  sram: {int8: 0.832, w8a16: 0.811, int16: 0.811, w4a8: 0.78}
  link: 0.578
  context-weights: {int8: 0.78, w8a16: 0.734, int16: 0.734, w4a8: 0.669}
  context-tensors: 0.52
  context-setup: 1.35
  layer-overhead: 0.911
  product-overhead: 0.911
  inference-overhead: 0.911
  host-products: 0.868
  host-elements: 0.868
  handover: 0.868
provenance:
  clock_mhz: 'assumed: chosen with the measurements in view; its stages stream a quarter faster than the Hailo-8''s'
  cores: 'assumed: at this clock they give the 20 TOPS that a third party quotes'
  dram_bandwidth_gb_s: 'assumed: three fifths of the peak of 32 bits of LPDDR4X, which a third party says that it has'
  extra_operators: 'assumed: hailo-ai/hailo_model_zoo_genai runs Qwen2.5, with RMS normalisation and shared key-value heads, though Hailo compiled it itself'
  host.link_gb_s: 'assumed: a prior of one lane of PCIe Gen3'
  pipeline.context_switch_us: 'assumed: a prior; shorter than the Hailo-8''s, as no host takes part'
  pipeline.controller_setup_us: 'assumed: a prior, which `work_rates` corrects'
  pipeline.controllers: 'fitted: to the networks that gain from a batch'
  precision_rates: 'assumed: w4a8 is published, in hailo-ai/hailo_model_zoo_genai v5.1.1, docs/MODELS.rst; no rate is, so it has that of int8'
  sram_kib: 'fitted: to the networks that gain from a batch'
  work_rates: 'fitted: to 80 networks in latencies.csv, on 3 devices at once'
