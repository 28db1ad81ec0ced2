name: dpu-b4096-kv260-isa1
description: Like the B4096 core on the Kria KV260, with the instruction set of Vitis AI 2.5 and later
family: dpu-b4096
compiled_by: vitis-ai-isa1
efficiency: 1.0
elements_per_cycle: {elementwise: 64.0}
dram_bandwidth_gb_s: 6.77
layer_overhead_cycles: 516.0
calibration:
  dram_bandwidth_gb_s: {start: 5.3, low: 1.0, high: 9.6}
  layer_overhead_cycles: {start: 3000.0, low: 10.0, high: 50000.0}
  efficiency: {start: 1.0, low: 0.1, high: 1.0}
provenance:
  clock_mhz: 'published: Xilinx/Vitis-AI v2.5, model_zoo/README.md'
  dram_bandwidth_gb_s: 'fitted: to 5 networks in latencies.csv'
  efficiency: 'fitted: to 5 networks in latencies.csv'
  elements_per_cycle: 'published: DPUCZDX8G_ISA1_B4096, for addition'
  layer_overhead_cycles: 'fitted: to 5 networks in latencies.csv'
