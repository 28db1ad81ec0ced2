evidence: measured
mean_error_percent: 4.6
median_error_percent: 4.1
worst_error_percent: 9.1
networks: 12
families: 5
low_factor: 0.878
high_factor: 1.14
checked_on:
  precisions: [int8]
  features: [convolution, depthwise, concat, activations-off-chip]
  max_host_share: 0.54
  macs: [13570304, 15470264320]
  weight_bytes: [467593, 138357544]
  batch: [1, 1]
seal: hw-d36f5d1a20de
