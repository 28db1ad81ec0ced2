name: imx93
description: 'Like NXP''s i.MX 93: an Ethos-U65 with 256 MACs and 384 KiB of SRAM'
class: soc
vendor: NXP
family: ethos-u65
vendor_compiler: {name: vela, target: ethos-u65-256}
toolchain: Vela, with the Ethos-U delegate of TensorFlow Lite 2.19; modelled as Vela 5.2.0
sram_kib: 384.0
host: {clock_mhz: 1700.0, macs_per_cycle: 4.0, cycles_per_element: 4.0, bandwidth_gb_s: 3.0, handover_us: 100.0}
provenance:
  clock_mhz: 'published: the Vela set-up on that page'
  dram_bandwidth_gb_s: 'published: the Vela set-up on that page, which is an assumption of Arm''s and no measurement'
  host: 'assumed: one Cortex-A55 core'
  sram_kib: 'published: Cargt i.MX 93 BSP documentation, NPU page'
