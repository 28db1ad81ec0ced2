name: ra8p1
description: 'Like Renesas''s RA8P1 board: an Ethos-U55 with 256 MACs'
vendor: Renesas
family: ethos-u55
vendor_compiler: {name: vela, target: ethos-u55-256}
toolchain: Renesas RUHMI, FSP 6.2.0; modelled as Vela 5.2.0
sram_kib: 2048.0
flash_mib: 64.0
host: {clock_mhz: 1000.0}
dram_bandwidth_gb_s: 1.9
calibration:
  dram_bandwidth_gb_s: {start: 2.0, low: 0.1, high: 4.0}
provenance:
  clock_mhz: 'published: mlcommons/tiny_results_v1.4, closed/Renesas/systems/ek-ra8p1.json'
  dram_bandwidth_gb_s: 'fitted: to 4 networks in latencies.csv'
  flash_mib: 'assumed: an external flash; where the measured weights lay is not stated, and a large model may load more slowly'
  host: 'published: the same file gives a Cortex-M85 at 1 GHz; its rates are assumed'
  sram_kib: 'published: the same file; an application needs some of it too'
