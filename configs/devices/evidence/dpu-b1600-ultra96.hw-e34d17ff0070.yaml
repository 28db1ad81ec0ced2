evidence: measured
mean_error_percent: 2.7
median_error_percent: 2.1
worst_error_percent: 7.1
networks: 5
families: 3
low_factor: 0.836
high_factor: 1.18
checked_on:
  precisions: [int8]
  features: [convolution, depthwise, concat, activations-off-chip]
  max_host_share: 0.03
  macs: [568741376, 3857973248]
  weight_bytes: [4222057, 25530472]
  batch: [1, 1]
seal: hw-e34d17ff0070
