family: axera
clock_mhz: 900.0
dram_bandwidth_gb_s: 34.1
dram_mib: 8192.0
host: {clock_mhz: 1700.0, vector_bits: 128, macs_per_cycle: 4.0, efficiency: 0.8, bandwidth_gb_s: 5.0, cycles_per_element: 1.0,
  cycles_per_copied_element: 0.25}
provenance:
  clock_mhz: 'assumed: the clock at which three cores give the 10.8 TOPS of a third party''s notes; the advertised peak is 18'
  dram_bandwidth_gb_s: 'assumed: the peak of two 32-bit controllers with LPDDR4X-4266'
  dram_mib: 'assumed: a board with 8 GB'
  host: 'assumed: one Cortex-A55 core'
