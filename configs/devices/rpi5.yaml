name: rpi5
description: Like the four Cortex-A76 cores of a Raspberry Pi 5, under ncnn
family: rpi5
cores: 4
provenance:
  cores: 'published: raspberrypi/documentation, processors/bcm2712.adoc'
