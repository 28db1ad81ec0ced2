evidence: measured
mean_error_percent: 9.5
median_error_percent: 5.3
worst_error_percent: 53.4
networks: 15
families: 7
low_factor: 0.901
high_factor: 1.15
classes:
- features: []
  low_factor: 0.896
  high_factor: 1.1
  networks: 11
  max_host_share: 0.0
- features: [attention, transformer]
  low_factor: 0.41
  high_factor: 4.09
  networks: 1
  max_host_share: 0.59
checked_on:
  precisions: [int8, fp16]
  features: [convolution, depthwise, gating, concat, resize, attention, transformer]
  max_host_share: 0.59
  macs: [300775552, 39467827200]
  weight_bytes: [2326177, 175869444]
  batch: [1, 1]
seal: hw-7653c4177541
