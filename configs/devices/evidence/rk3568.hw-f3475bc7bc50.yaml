evidence: measured
mean_error_percent: 9.0
median_error_percent: 2.9
worst_error_percent: 58.4
networks: 15
families: 7
low_factor: 0.881
high_factor: 1.2
classes:
- features: []
  low_factor: 0.876
  high_factor: 1.09
  networks: 11
  max_host_share: 0.0
- features: [attention, transformer]
  low_factor: 0.374
  high_factor: 4.81
  networks: 1
  max_host_share: 0.55
checked_on:
  precisions: [int8, fp16]
  features: [convolution, depthwise, gating, concat, resize, attention, transformer]
  max_host_share: 0.55
  macs: [300775552, 39467827200]
  weight_bytes: [2326177, 175869444]
  batch: [1, 1]
seal: hw-f3475bc7bc50
