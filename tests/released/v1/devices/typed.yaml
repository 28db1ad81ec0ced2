# A board as its owner might type it: another chip's file, with what differs.
Extends: systolic-32x32-ws.yaml
description: µNPU on a PCIe card
Clock-MHz: 0800
cores: 2
precision_rates: {fp16: null}
array: {rows: 16, columns: 16}
sram_kib: 1_024
weight_buffer_kib: null
flash_mib: 16
layer_overhead_cycles: 1e3
io_on_chip: yes
layouts: [nhwc, NCHW]
limits:
  conv: &windows
    max_kernel: [7, 7]
    max_dilation: 2
    max_rank: 4
  pooling:
    <<: *windows
    max_kernel: [3, 3]
host:
  cycles_per_copied_element: 2
  operator_overhead_us:	3.5	# after a tab
  link_gb_s: 0.5
