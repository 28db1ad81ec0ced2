# Every key of `limits`.
clock_mhz: 600
precision_rates: {fp16: 0.5}
array: {dataflow: output-stationary, rows: 8, columns: 32}
elements_per_cycle: {elementwise: 8}
sram_kib: 256
dram_bandwidth_gb_s: 3.2
operators: [convolution, matmul, recurrent, pooling, activation, elementwise, normalization, softmax, reduction,
  resize, movement]
max_partitions: 6
decompositions: [windows]
limits:
  convolution: &windows {max_kernel: [3, 3], max_taps: 25, max_padding: 3, equal_dilation: yes}
  Conv:
    <<: *windows
    max_stride: [2, 2]
    any_stride_unpadded: on
    max_dilation: 4
    max_dilated_channels: 32
    max_channels: 512
    max_depth: 4096
    constant_weights: true
  depthwise: {max_output_channels: 16}
  ConvTranspose: {strides: [1, 2], max_batch: 1}
  pooling: {max_padded_kernel: [2, 2], ceil_mode: false, max_rank: 4}
  matmul: {max_rows: 64, constant_second_operand: true}
  activation_product: {max_depth: 16}
  Softmax: {axes: [batch, channels, height, width], max_axis_length: 16}
  ReduceMean: {channels_only_if_flat: true}
  Gelu: {max_bits: 8}
  Slice: {max_step: 1}
  Gather: {max_index_rank: 1}
  LSTM: {max_directions: 1}
  Clip: {ranges: [[0, 6], [0, null]]}
  Pow: {exponents: [2, 0.5]}
  normalization: {precision: fp16}
  Resize:
    resizes:
    - {modes: [nearest], roundings: [floor], scales: [2, 4], equal_scales: true}
    - {modes: [linear], coordinates: [align_corners], max_scale: 8}
accuracy: {evidence: vendor-estimate, mean_error_percent: 4}
