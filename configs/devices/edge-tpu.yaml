name: edge-tpu
description: Like the Edge TPU on the Coral Dev Board; weights that miss its cache cross a slow link
class: card
vendor: Google
timing: tiled
compiled_by: edge-tpu-compiler
clock_mhz: 488.0
efficiency: 0.38
array:
  dataflow: channel-parallel
  pixels: [4, 4]
  input_channels: 4
  output_channels: 64
depthwise:
  pixels: [4, 4]
  channels: 64
pooling:
  pixels: [4, 4]
  channels: 64
elements_per_cycle: {elementwise: 256.0, softmax: 1.0}
sram_kib: 8192.0
weight_cache_kib: 7168.0
dram_bandwidth_gb_s: 0.411
dram_mib: 1024.0
weight_overlap: 0.0
activation_overlap: 0.0
layer_overhead_cycles: 2000.0
inference_overhead_us: 156.0
host:
  clock_mhz: 1500.0
  vector_bits: 128
  macs_per_cycle: 4.0
  cycles_per_element: 2.0
  handover_us: 300.0
  layouts: [NHWC]
  cycles_per_copied_element: 0.25
energy: {static_mw: 2000.0}
calibration:
  dram_bandwidth_gb_s: {start: 0.4, low: 0.1, high: 0.5}
  efficiency: {start: 0.5, low: 0.05, high: 1.0}
  inference_overhead_us: {start: 500.0, low: 10.0, high: 10000.0}
provenance:
  clock_mhz: 'assumed: with 4096 MACs, it gives the 4 TOP/s of coral.ai/docs/edgetpu/benchmarks'
  device: 'assumed: not published; typical of such a design'
  dram_bandwidth_gb_s: 'fitted: to 5 networks in latencies.csv'
  dram_mib: 'assumed: the smaller Dev Board is sold with 1 GB'
  efficiency: 'fitted: to 5 networks in latencies.csv'
  energy: 'published: coral.ai/docs/edgetpu/benchmarks gives 2 W at the peak rate, so this is an upper bound'
  host: 'assumed: one Cortex-A53 core'
  inference_overhead_us: 'fitted: to 5 networks in latencies.csv'
  sram_kib: 'published: about 8 MB, by a third party, x2q.net/post/google-coral-edge-tpu-experiments-2026'
  weight_cache_kib: 'assumed: the on-chip memory, less 1 MiB for activations'
  weight_overlap: 'assumed: the array waits while the link is busy'
