name: dpu-b4096-kv260
description: Like one AMD DPUCZDX8G B4096 core on the Kria KV260
family: dpu-b4096
compiled_by: vitis-ai-isa0
efficiency: 0.956
elements_per_cycle: {elementwise: 16.0}
dram_bandwidth_gb_s: 5.7
layer_overhead_cycles: 3480.0
calibration:
  dram_bandwidth_gb_s: {start: 5.3, low: 1.0, high: 9.6}
  layer_overhead_cycles: {start: 3000.0, low: 10.0, high: 50000.0}
  efficiency: {start: 1.0, low: 0.1, high: 1.0}
provenance:
  clock_mhz: 'published: Xilinx/Vitis-AI v1.4, models/AI-Model-Zoo/README.md'
  dram_bandwidth_gb_s: 'fitted: to 12 networks in latencies.csv'
  efficiency: 'fitted: to 12 networks in latencies.csv'
  elements_per_cycle: 'published: DPUCZDX8G_ISA0_B4096_MAX_BG2, for addition'
  layer_overhead_cycles: 'fitted: to 12 networks in latencies.csv'
