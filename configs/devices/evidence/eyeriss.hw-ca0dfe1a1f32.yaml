evidence: measured
mean_error_percent: 9.4
median_error_percent: 8.3
worst_error_percent: 23.6
networks: 2
families: 2
low_factor: 0.716
high_factor: 1.4
typical_range: [0.578, 1.97]
work_scale: 0.05
work:
  convolution: {deviation: 0.32, max_share: 0.86}
  first-layer: {deviation: 0.65, max_share: 0.13}
  grouped: {deviation: 0.58, max_share: 0.52}
  weights: {deviation: 0.53, max_share: 0.06}
  activations: {deviation: 0.71, max_share: 0.12}
checked_on:
  precisions: [int16]
  macs: [2897627264, 46410792960]
  weight_bytes: [121930448, 276715088]
  batch: [3, 4]
board: {clock_mhz: 200.0, sram_kib: 108.0, weight_cache_kib: 0.0, weight_buffer_kib: 73.5, dram_bandwidth_gb_s: 0.48,
  host.clock_mhz: 1200.0, host.bandwidth_gb_s: 3.0}
seal: hw-ca0dfe1a1f32
