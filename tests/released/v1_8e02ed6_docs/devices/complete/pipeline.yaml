clock_mhz: 300
cores: 32
efficiency: 0.6
array: {dataflow: channel-parallel, pixels: [1, 4], input_channels: 2, output_channels: 8}
depthwise: {pixels: [1, 4], channels: 2}
elements_per_cycle: {elementwise: 0.5, movement: 0.25}
pipeline:
  controllers: 12
  kib_per_controller: 4
  normalization_controllers: 3
  stage_bytes_per_cycle: 2
  normalization_elements_per_cycle: 0.125
  fill_share: 0.5
  controller_setup_us: 5
  context_switch_us: 40
sram_kib: 512
dram_bandwidth_gb_s: 2
weight_bandwidth_gb_s: 1
dram_mib: 256
inference_overhead_us: 20
operators: [convolution, matmul, recurrent, pooling, activation, elementwise, normalization, softmax, reduction,
  resize, movement]
fusion: [activation, scale, add, pad, silu]
host: {link_gb_s: 1}
accuracy:
  evidence: measured
  mean_error_percent: 12
  networks: 9
  checked_on: {features: [convolution, depthwise, several-contexts], throughput_only: true}
calibration:
  pipeline.stage_bytes_per_cycle: {start: 2, low: 1, high: 64}
  pipeline.normalization_elements_per_cycle: {start: 0.125, low: 0.1, high: 8}
  pipeline.fill_share: {start: 0.5, low: 0.05, high: 1}
  pipeline.controller_setup_us: {start: 5, low: 0.1, high: 200}
  pipeline.context_switch_us: {start: 40, low: 1, high: 1000}
  host.cycles_per_element: {start: 4, low: 1, high: 32}
  host.macs_per_cycle: {start: 2, low: 0.1, high: 16}
  host.handover_us: {start: 20, low: 1, high: 500}
  host.link_gb_s: {start: 1, low: 0.1, high: 4}
