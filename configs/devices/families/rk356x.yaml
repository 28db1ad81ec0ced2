family: rockchip
array: {output_channels: 16}
dram_mib: 4096.0
host: {clock_mhz: 2000.0, macs_per_cycle: 2.0, cycles_per_element: 8.0, bandwidth_gb_s: 3.0}
elements_per_cycle: {table: 3.0}
provenance:
  dram_mib: 'assumed: a board with 4 GB'
  elements_per_cycle.table: 'assumed: a prior, which `work_rates` corrects'
  host: 'assumed: one Cortex-A53 or A55 core running plain loops; an in-order core takes twice the cycles'
