class: cpu
vendor: Raspberry Pi
timing: cpu
compiled_by: cpu-runtime
toolchain: ncnn
precision: fp16
precision_rates: {fp32: 1.0, fp16: 2.0, int8: 4.0}
clock_mhz: 2400.0
vector_bits: 128
macs_per_cycle: 8.0
efficiency: 0.75
cycles_per_element: 0.5
cycles_per_copied_element: 0.25
winograd: true
operator_overhead_us: 5.0
core_cache_kib: 512.0
sram_kib: 2048.0
sram_bytes_per_cycle: 8.0
io_on_chip: true
dram_bandwidth_gb_s: 17.0
dram_mib: 8192.0
inference_overhead_us: 20.0
layouts: [NCHW]
provenance:
  clock_mhz: 'published: raspberrypi/documentation, processors/bcm2712.adoc'
  core_cache_kib: 'published: raspberrypi/documentation, processors/bcm2712.adoc'
  device: 'assumed: a prior, which `work_rates` corrects'
  dram_bandwidth_gb_s: 'published: raspberrypi/documentation, processors/bcm2712.adoc; the peak'
  dram_mib: 'assumed: a board with 8 GB'
  macs_per_cycle: 'assumed: a Cortex-A76 has two 128-bit pipes'
  precision_rates: 'assumed: a vector holds twice as many fp16 numbers, and a dot product takes four int8 numbers in each lane'
  sram_kib: 'published: raspberrypi/documentation, processors/bcm2712.adoc; the shared L3 cache'
  winograd: 'published: Tencent/ncnn, benchmark/benchncnn.cpp, which also turns fp16 arithmetic on'
