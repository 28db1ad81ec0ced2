name: agx-orin
description: Like the GPU of a Jetson AGX Orin 64GB, without its DLAs
family: orin
clock_mhz: 1300.0
dram_bandwidth_gb_s: 204.8
dram_mib: 65536.0
cores: 16
sram_kib: 4096.0
