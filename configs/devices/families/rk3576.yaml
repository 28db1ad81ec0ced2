family: rockchip
precision_rates: {w4a16: 1.0}
array:
  pixels: [3, 1]
  output_channels: 16
dram_mib: 8192.0
host: {clock_mhz: 2200.0, macs_per_cycle: 0.628}
efficiency: 0.657
elements_per_cycle: {table: 12.1}
calibration:
  efficiency: {start: 0.8, low: 0.1, high: 1.0}
  elements_per_cycle.table: {start: 4.0, low: 0.5, high: 64.0}
  host.macs_per_cycle: {start: 8.0, low: 0.05, high: 16.0}
provenance:
  dram_mib: 'assumed: a board with 8 GB'
  efficiency: 'fitted: to 21 networks in latencies.csv, on 2 devices at once'
  elements_per_cycle.table: 'fitted: to 21 networks in latencies.csv, on 2 devices at once'
  host: 'assumed: one Cortex-A72 core'
  host.macs_per_cycle: 'fitted: empirical; to 21 networks in latencies.csv, on 2 devices at once'
  precision_rates: 'assumed: fp16 as on the RK3588; RKLLM reads a prompt about as fast in w4a16 as in int8'
