name: ra8p1
description: 'Like Renesas''s RA8P1 board: an Ethos-U55 with 256 MACs'
family: ethos-u55
toolchain: Renesas RUHMI, FSP 6.2.0; modelled as Vela 5.2.0
sram_kib: 2048.0
flash_mib: 64.0
host: {clock_mhz: 1000.0}
dram_bandwidth_gb_s: 1.9
accuracy:
  evidence: measured
  mean_error_percent: 22.0
  median_error_percent: 23.9
  worst_error_percent: 36.1
  networks: 4
  low_factor: 0.563
  high_factor: 1.91
  checked_on:
    precisions: [int8]
    features: [convolution, depthwise]
    max_host_share: 0.0
    macs: [264192, 12501632]
    weight_bytes: [28960, 254444]
    batch: [1, 1]
  seal: hw-914e0e054dcf
calibration:
  dram_bandwidth_gb_s: {start: 2.0, low: 0.1, high: 4.0}
provenance:
  clock_mhz: 'published: mlcommons/tiny_results_v1.4, closed/Renesas/systems/ek-ra8p1.json'
  dram_bandwidth_gb_s: 'fitted: to 4 networks in latencies.csv'
  flash_mib: 'assumed: an external flash; where the measured weights lay is not stated, and a large model may load more slowly'
  host: 'published: the same file gives a Cortex-M85 at 1 GHz; its rates are assumed'
  sram_kib: 'published: the same file; an application needs some of it too'
