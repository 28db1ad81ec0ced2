family: ethos-u55-u65
clock_mhz: 1000.0
blocks:
  off_chip: {burst_bytes: 128, read_latency_cycles: 500, write_latency_cycles: 250}
sram_bytes_per_cycle: 16.0
dram_bandwidth_gb_s: 3.75
dram_mib: 2048.0
cascade_ends_off_chip: true
weight_reserve_kib: 192.0
host: {clock_mhz: 1000.0}
provenance:
  cascade_ends_off_chip: 'published: Vela 5.2.0, Regor''s scheduler, with Dedicated_Sram'
  clock_mhz: 'published: Vela 5.2.0, Arm/vela.ini, Ethos_U65_High_End'
  dram_mib: 'assumed: a board with 2 GB; Vela''s system gives no size'
  weight_reserve_kib: 'assumed: Vela 5.2.0 sets room aside for weights before it places feature maps'
