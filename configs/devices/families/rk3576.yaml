family: rockchip
precision_rates: {w4a16: 1.0}
array:
  output_channels: 32
  reduction_steps:
  - {channels: 32}
  - {channels: 4, taps: 8, max_channels: 4, max_taps: 49}
dram_mib: 8192.0
host: {clock_mhz: 2200.0}
rewrites:
  transposed_strides: [1, 2, 3, 4, 5, 6, 7, 8, 16]
extra_operators: [Greater]
lacking_operators: [DynamicQuantizeLinear, RNN, Scan, GRU]
limits:
  AveragePool: {counts_padding: false}
  Transpose: {max_pixels: null, max_width: null}
dram_bandwidth_gb_s: 16.9
provenance:
  array.reduction_steps: 'assumed: the boards are measured as if a thin first layer packed its taps, though RKNN''s table doesn''t show it'
  dram_bandwidth_gb_s: 'assumed: the peak of 32 bits at the 2112 MHz of Rockchip''s script'
  dram_mib: 'assumed: a board with 8 GB'
  extra_operators: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  host: 'assumed: one Cortex-A72 core running plain loops'
  lacking_operators: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  limits.AveragePool: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  limits.Transpose: 'published: RKNN-Toolkit2 2.3.2, as it was seen to build the graphs of reference/verdicts'
  precision_rates: 'assumed: fp16 as on the RK3588; RKLLM reads a prompt about as fast in w4a16 as in int8'
  rewrites.transposed_strides: 'published: airockchip/rknn-toolkit2, RKNN Compiler Support Operator List 2.3.2, which gives 1 to 8; the toolkit also builds 16'
