evidence: measured
mean_error_percent: 9.8
median_error_percent: 5.7
worst_error_percent: 50.8
networks: 15
families: 7
low_factor: 0.887
high_factor: 1.14
classes:
- features: []
  low_factor: 0.926
  high_factor: 1.15
  networks: 11
  max_host_share: 0.0
- features: [attention, transformer]
  low_factor: 0.426
  high_factor: 3.82
  networks: 1
  max_host_share: 0.57
checked_on:
  precisions: [int8, fp16]
  features: [convolution, depthwise, gating, concat, resize, attention, transformer]
  max_host_share: 0.57
  macs: [300775552, 39467827200]
  weight_bytes: [2326177, 175869444]
  batch: [1, 1]
seal: hw-5cdb1eaf7759
