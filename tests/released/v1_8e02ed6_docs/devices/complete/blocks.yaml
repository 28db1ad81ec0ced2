clock_mhz: 400
cores: 2
precision_rates: {int16: 0.5}
array:
  dataflow: channel-parallel
  pixels: [2, 2]
  input_channels: 8
  output_channels: 8
  reduction_steps: [{channels: 8, taps: 4, max_channels: 8}, {channels: 16}]
  weights_per_cycle: 8
  outputs_per_cycle: 2
depthwise: {pixels: [2, 2], channels: 8, taps: 4}
pooling: {pixels: [2, 2], channels: 8}
elements_per_cycle: {elementwise: 2, movement: 4, multiply: 1.5, widening_multiply: 1, divide: 0.25, wide: 0.5}
blocks:
  largest: [16, 16, 32]
  elementwise: [8, 16, 1024]
  buffers_kib: [[4, 4], [2, 6]]
  double_buffers_windows: false
  pads_inputs: true
  kernel_side: 4
  max_stride: 2
  max_dilation: 1
  rereads_broadcasts: true
  transposes_by_dma: false
  transposed_run_bytes: 4
  sram:
    {burst_bytes: 32, read_latency_cycles: 16, write_latency_cycles: 12, read_bytes_in_flight: 64, write_bytes_in_flight: 32}
  off_chip:
    {burst_bytes: 64, read_latency_cycles: 200, write_latency_cycles: 100, read_bytes_in_flight: 512, write_bytes_in_flight: 128}
  streams: {activations: 256, weights: 128, scales: 32}
sram_kib: 40
sram_bytes_per_cycle: 8
dram_bandwidth_gb_s: 1.2
weight_coding_overhead_bits: 0.1
weight_spread: mixture
weight_padding_bits: 1.5
cascades: true
layer_overhead_cycles: 20
operators: [convolution, matmul, recurrent, pooling, activation, elementwise, softmax, reduction, resize, movement]
decompositions: [normalization, wide-arithmetic, softmax, mean, arg-max, activation-product, recurrent, resize, transpose]
layouts: [NHCWB16, NHWC]
mixes_layouts: true
accuracy: {evidence: vendor-estimate, mean_error_percent: 3, networks: 10, low_factor: 0.95, high_factor: 1.08}
