name: rpi5-1core
description: Like one Cortex-A76 core of a Raspberry Pi 5, under ncnn
family: rpi5
