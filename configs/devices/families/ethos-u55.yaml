family: ethos-u55-u65
clock_mhz: 500.0
blocks:
  off_chip: {burst_bytes: 128, read_latency_cycles: 64, write_latency_cycles: 64}
sram_bytes_per_cycle: 8.0
io_on_chip: true
dram_bandwidth_gb_s: 0.5
dram_mib: 0.0
flash_mib: 128.0
host: {clock_mhz: 500.0}
provenance:
  clock_mhz: 'published: Vela 5.2.0, Arm/vela.ini, Ethos_U55_High_End_Embedded'
  dram_bandwidth_gb_s: 'published: Vela 5.2.0, Arm/vela.ini, the port to the off-chip flash'
  dram_mib: 'published: Vela 5.2.0, Arm/vela.ini, Shared_Sram has no memory for feature maps off chip'
  flash_mib: 'published: the octal flash of Alif''s Ensemble E8 kit, docs.zephyrproject.org, boards/alif/ensemble_e8_dk'
