class: soc
vendor: Qualcomm
timing: tiled
compiled_by: qairt
precision_rates: {w8a16: 0.5, w4a16: 0.5}
efficiency: 0.8
array: {dataflow: channel-parallel, input_channels: 32, output_channels: 32, packs_groups: true, outputs_per_cycle: 256.0}
pooling: {channels: 128}
tensor_block: [8, 8, 32]
elements_per_cycle: {elementwise: 24.0, fused: 128.0, table: 96.0, gathering: 56.0, softmax: 32.0, normalization: 20.0,
  reduction: 64.0, resize: 128.0, interpolation: 32.0, movement: 64.0, transpose: 8.0, thin: 14.0}
row_overhead_cycles: 5.0
engine_overlap: 0.0
sram_kib: 8192.0
spilled_share: 0.35
weight_overlap: 0.5
activation_overlap: 0.0
dram_mib: 8192.0
layouts: [NHWC]
host: {clock_mhz: 2400.0, vector_bits: 128, macs_per_cycle: 8.0, efficiency: 0.8, core_cache_kib: 512.0, bandwidth_gb_s: 10.0,
  cycles_per_element: 1.0, cycles_per_copied_element: 0.25}
layer_overhead_cycles: 800.0
step_overhead_cycles: 15000.0
inference_overhead_us: 70.0
provenance:
  activation_overlap: 'assumed: as engine_overlap'
  array: 'assumed: blocks of 32 channels, with as many pixels as the vendor''s peak rate implies; the shape is not published'
  array.outputs_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  array.packs_groups: 'assumed: depthwise and grouped convolutions run on the array, as the graphs that onnxruntime-qnn 2.9.0 prepares show'
  device: 'assumed: not published; typical of such a design'
  dram_mib: 'assumed: a board with 8 GB'
  efficiency: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle: 'assumed: a prior, which `work_rates` corrects'
  elements_per_cycle.gathering: 'assumed: a prior; a strided or 3-D convolution first rearranges its input, as the graphs that onnxruntime-qnn 2.9.0 prepares show'
  engine_overlap: 'assumed: the measurements fit best when the times of the engines add up'
  host: 'assumed: one large Arm core'
  inference_overhead_us: 'assumed: a prior, which `work_rates` corrects'
  layer_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  precision_rates: 'assumed: 16-bit activations take two passes, with 8-bit or 4-bit weights'
  row_overhead_cycles: 'assumed: a prior, which `work_rates` corrects'
  spilled_share: 'assumed: for most large networks, onnxruntime-qnn 2.9.0 plans 0.15 to 0.6 of the traffic that whole layers would cause'
  sram_kib: 'published: google-ai-edge/LiteRT, litert/vendors/qualcomm/core/schema/soc_table.cc, for v73 to v79; assumed for v68'
  step_overhead_cycles: 'assumed: a prior; the runtime unrolls each step into several layers'
  tensor_block: 'assumed: channels are padded to 32, as the graphs that onnxruntime-qnn 2.9.0 prepares show; blocks of 8 × 8 pixels fit the measurements'
  weight_overlap: 'assumed: weights are fetched ahead by DMA, which language models bear out'
