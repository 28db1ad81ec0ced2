name: hailo-8l
description: Like the Hailo-8L, which is half a Hailo-8, on four lanes of PCIe Gen3
family: hailo-8
cores: 256
pipeline: {controllers: 76.5}
sram_kib: 15460.0
provenance:
  cores: 'published: 13 TOPS, community.hailo.ai/t/what-are-differences-between-hailo-8-and-hailo-8l/1675'
  pipeline.controllers: 'assumed: not published; searched with the measurements in view, by benchmarks/hailo_contexts.py'
  sram_kib: 'assumed: not published; searched with the measurements in view, by benchmarks/hailo_contexts.py'
