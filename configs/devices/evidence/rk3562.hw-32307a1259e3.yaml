evidence: measured
mean_error_percent: 7.6
median_error_percent: 3.6
worst_error_percent: 53.3
networks: 17
families: 8
low_factor: 0.915
high_factor: 1.13
classes:
- features: []
  low_factor: 0.909
  high_factor: 1.07
  networks: 11
  max_host_share: 0.0
- features: [attention, transformer]
  low_factor: 0.316
  high_factor: 3.23
  networks: 3
  max_host_share: 0.58
checked_on:
  precisions: [int8, fp16]
  features: [convolution, depthwise, gating, concat, resize, attention, transformer, token-step]
  max_host_share: 0.58
  macs: [300775552, 46642577408]
  weight_bytes: [2326177, 495845760]
  batch: [1, 1]
seal: hw-32307a1259e3
