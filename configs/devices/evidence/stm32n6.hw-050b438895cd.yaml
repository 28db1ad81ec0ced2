evidence: measured
mean_error_percent: 10.9
median_error_percent: 7.8
worst_error_percent: 35.0
networks: 20
families: 7
low_factor: 0.844
high_factor: 1.2
checked_on:
  precisions: [int8]
  features: [convolution, depthwise, gating, concat, resize, activations-off-chip]
  max_host_share: 0.17
  macs: [20221952, 8365617152]
  weight_bytes: [553544, 23983496]
  batch: [1, 1]
seal: hw-050b438895cd
