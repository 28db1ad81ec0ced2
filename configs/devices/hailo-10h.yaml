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
  convolution: {int8: 0.821, w8a16: 0.852, int16: 0.852, w4a8: 0.852}
  pointwise: {int8: 0.54, w8a16: 0.693, int16: 0.693, w4a8: 0.693}
  first-layer: {int8: 0.821, w8a16: 0.866, int16: 0.866, w4a8: 0.866}
  depthwise: {int8: 0.708, w8a16: 0.784, int16: 0.784, w4a8: 0.784}
  grouped: {int8: 0.498, w8a16: 0.589, int16: 0.589, w4a8: 0.589}
  dilated: {int8: 0.769, w8a16: 0.828, int16: 0.828, w4a8: 0.828}
  transposed: {int8: 0.818, w8a16: 0.867, int16: 0.867, w4a8: 0.867}
  convolution-3d: {int8: 0.584, w8a16: 0.685, int16: 0.685, w4a8: 0.685}
  matrix-product: {int8: 1.61, w8a16: 1.37, int16: 1.37, w4a8: 1.37}
  matrix-vector: {int8: 0.744, w8a16: 0.807, int16: 0.807, w4a8: 0.807}
  attention: {int8: 0.837, w8a16: 0.89, int16: 0.89, w4a8: 0.89}
  recurrent: 0.904
  fused-add: {int8: 0.516, w8a16: 0.678, int16: 0.678, w4a8: 0.678}
  elementwise: {int8: 0.409, w8a16: 0.562, int16: 0.562, w4a8: 0.562}
  broadcast: {int8: 0.598, w8a16: 0.762, int16: 0.762, w4a8: 0.762}
  thin: {int8: 0.629, w8a16: 0.797, int16: 0.797, w4a8: 0.797}
  softmax: {int8: 0.59, w8a16: 0.755, int16: 0.755, w4a8: 0.755}
  normalization: {int8: 0.246, w8a16: 0.363, int16: 0.363, w4a8: 0.363}
  reduction: {int8: 0.546, w8a16: 0.702, int16: 0.702, w4a8: 0.702}
  pooling: {int8: 0.619, w8a16: 0.781, int16: 0.781, w4a8: 0.781}
  nearest-resize: {int8: 0.68, w8a16: 0.851, int16: 0.851, w4a8: 0.851}
  bilinear-resize: {int8: 0.15, w8a16: 0.223, int16: 0.223, w4a8: 0.223}
  transpose: {int8: 0.921, w8a16: 1.12, int16: 1.12, w4a8: 1.12}
  pixel-shuffle: {int8: 0.582, w8a16: 0.734, int16: 0.734, w4a8: 0.734}
  copy: {int8: 0.609, w8a16: 0.775, int16: 0.775, w4a8: 0.775}
  conversion: 0.798
  stream: {int8: 0.824, w8a16: 0.943, int16: 0.943, w4a8: 0.943}
  activations: {int8: 0.821, w8a16: 0.795, int16: 0.795, w4a8: 0.765}
  link: 0.579
  context-weights: {int8: 0.786, w8a16: 0.728, int16: 0.728, w4a8: 0.665}
  context-tensors: 0.574
  context-setup: 1.39
  inference-overhead: 0.904
  host-products: 0.849
  host-elements: 0.849
  handover: 0.849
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
