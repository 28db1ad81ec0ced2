name: imx93
description: 'Like NXP''s i.MX 93: an Ethos-U65 with 256 MACs and 384 KiB of SRAM'
family: ethos-u65
toolchain: Vela, with the Ethos-U delegate of TensorFlow Lite 2.19; modelled as Vela 5.2.0
sram_kib: 384.0
host: {clock_mhz: 1700.0, macs_per_cycle: 4.0, cycles_per_element: 4.0, bandwidth_gb_s: 3.0, handover_us: 100.0}
accuracy:
  evidence: measured
  mean_error_percent: 10.6
  median_error_percent: 10.6
  worst_error_percent: 10.6
  networks: 1
  families: 1
  low_factor: 0.576
  high_factor: 1.62
  checked_on:
    precisions: [int8]
    features: [convolution, depthwise, activations-off-chip]
    max_host_share: 0.0
    macs: [568741376, 568741376]
    weight_bytes: [3903506, 3903506]
    batch: [1, 1]
  seal: hw-abc061b38445
provenance:
  clock_mhz: 'published: the Vela set-up on that page'
  dram_bandwidth_gb_s: 'published: the Vela set-up on that page, which is an assumption of Arm''s and no measurement'
  host: 'assumed: one Cortex-A55 core'
  sram_kib: 'published: Cargt i.MX 93 BSP documentation, NPU page'
