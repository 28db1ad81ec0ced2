evidence: measured
mean_error_percent: 2.5
median_error_percent: 1.1
worst_error_percent: 15.1
networks: 6
families: 3
low_factor: 0.864
high_factor: 1.16
checked_on:
  precisions: [int8, w4a16]
  features: [gating, concat, attention, transformer, token-step]
  max_host_share: 0.01
  macs: [500885504, 467176194048]
  weight_bytes: [248900864, 3825295616]
  batch: [1, 1]
seal: hw-7723a5b89b76
