extends: ethos-u55-128
name: ethos-u65-512
description: Like an Arm Ethos-U65 with two cores of 256 MACs; DRAM, with SRAM as its cache
clock_mhz: 1000
cores: 2
array: {pixels: [2, 2], accumulators: 4096, outputs_per_cycle: 4}
depthwise: {pixels: [2, 2]}
pooling: {pixels: [2, 2]}
elements_per_cycle: {elementwise: 1.3333, resize: 4, movement: 8}
sram_bytes_per_cycle: 16
io_on_chip: false
dram_bandwidth_gb_s: 3.75
dram_burst_bytes: 128
dram_mib: null
host: {clock_mhz: 1000}
