name: orin-nx
description: Like the GPU of a Jetson Orin NX 16GB, without its DLAs
family: orin
clock_mhz: 918.0
dram_bandwidth_gb_s: 102.0
dram_mib: 16384.0
