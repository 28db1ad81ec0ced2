name: orin-nano
description: Like the GPU of a Jetson Orin Nano 8GB
family: orin
clock_mhz: 625.0
dram_bandwidth_gb_s: 68.0
dram_mib: 8192.0
