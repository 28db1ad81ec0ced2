family: rockchip
array:
  output_channels: 32
  reduction_steps:
  - {channels: 32}
  - {channels: 4, taps: 8, max_channels: 4, max_taps: 49}
dram_mib: 8192.0
host: {clock_mhz: 2200.0, core_cache_kib: 512.0}
dram_bandwidth_gb_s: 33.8
provenance:
  array: 'published: RK3588 TRM, part 1, chapter 36, and the cycles in the layer tables of RKNN-Toolkit2 2.3.2'
  array.reduction_steps: 'assumed: the boards are measured as if a thin first layer packed its taps, though RKNN''s table doesn''t show it'
  dram_bandwidth_gb_s: 'assumed: the peak of 64 bits at the 2112 MHz of Rockchip''s script'
  dram_mib: 'assumed: a board with 8 GB'
  host: 'assumed: one Cortex-A76 core running plain loops'
