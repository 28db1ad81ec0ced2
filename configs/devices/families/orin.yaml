class: gpu
vendor: NVIDIA
timing: gpu
compiled_by: tensorrt
precision: fp16
precision_rates: {int8: 2.0, w4a16: 1.0, fp32: 0.5}
cores: 8
macs_per_cycle: 1024.0
efficiency: 0.7
sram_kib: 2048.0
sram_bytes_per_cycle: 32.0
activation_overlap: 0.9
layer_overhead_cycles: 8000.0
inference_overhead_us: 50.0
layouts: [NHWC]
host: {clock_mhz: 1700.0, vector_bits: 128, macs_per_cycle: 8.0, bandwidth_gb_s: 10.0, cycles_per_element: 1.0,
  cycles_per_copied_element: 0.25}
provenance:
  cores: 'published: NVIDIA''s post on JetPack 6.2 Super Mode, table 2, and the Jetson guide of ultralytics/ultralytics; a core has 128 lanes and four tensor cores'
  device: 'assumed: a prior, which `work_rates` corrects'
  efficiency: 'assumed: a prior, chosen with the measurements in view, as were the overlap, the cache''s rate and the cost of a launch'
  host: 'assumed: one Cortex-A78AE core'
  macs_per_cycle: 'published: the dense fp16 peak in NVIDIA''s post on JetPack 6.2 Super Mode, table 2'
  precision_rates: 'published: the same table, for int8; 4-bit weights are assumed to be widened to fp16, and fp32 to run as TF32'
  clock_mhz: 'published: NVIDIA''s post on JetPack 6.2 Super Mode, table 2, and the Jetson guide of ultralytics/ultralytics'
  dram_bandwidth_gb_s: 'published: the same sources; the peak'
  dram_mib: 'published: the same sources'
  sram_kib: 'assumed: the size of the L2 cache was not found'
