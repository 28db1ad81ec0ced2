name: orin-nano-super
description: Like the GPU of a Jetson Orin Nano 8GB in Super mode
family: orin
clock_mhz: 1020.0
dram_bandwidth_gb_s: 102.0
dram_mib: 8192.0
