evidence: measured
mean_error_percent: 9.4
median_error_percent: 8.3
worst_error_percent: 23.6
networks: 2
families: 2
low_factor: 0.701
high_factor: 1.71
checked_on:
  precisions: [int16]
  features: [convolution]
  max_host_share: 0.43
  macs: [2897627264, 46410792960]
  weight_bytes: [121930448, 276715088]
  batch: [3, 4]
seal: hw-ca0dfe1a1f32
