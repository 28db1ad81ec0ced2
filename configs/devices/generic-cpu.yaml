name: generic-cpu
description: One core of a current desktop CPU, as a template to calibrate
class: cpu
timing: cpu
compiled_by: cpu-runtime
precision: fp32
clock_mhz: 4000.0
vector_bits: 512
macs_per_cycle: 32.0
cycles_per_element: 0.25
cycles_per_copied_element: 0.0625
efficiency: 0.9
operator_overhead_us: 1.0
core_cache_kib: 1024.0
sram_kib: 16384.0
sram_bytes_per_cycle: 64.0
io_on_chip: true
dram_bandwidth_gb_s: 50.0
dram_mib: 8192.0
inference_overhead_us: 5.0
layouts: [NCHW]
provenance:
  device: 'assumed: a design point, not a chip'
