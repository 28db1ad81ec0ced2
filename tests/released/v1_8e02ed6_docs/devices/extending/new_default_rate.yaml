# The earlier default gets a new factor, so the new default's becomes 1.
extends: ../complete/weight_stationary.yaml
precision: fp16
precision_rates: {int8: 2}
calibration:
  precision_rates.w8a16: {start: 0.6, low: 0.1, high: 1}
  precision_rates.w4a16: {start: 0.7, low: 0.1, high: 1}
  precision_rates.int16: {start: 0.5, low: 0.1, high: 1}
  precision_rates.fp16: {start: 1, low: 0.1, high: 1}
  vector_precision_rates.w8a16: {start: 0.3, low: 0.1, high: 1}
  vector_precision_rates.fp16: {start: 0.125, low: 0.1, high: 1}
  softmax_overhead_cycles: {start: 900, low: 10, high: 9000}
  matmul_overhead_cycles: {start: 150, low: 10, high: 9000}
  wide_overhead_factor: {start: 1.5, low: 1, high: 4}
