name: hailo-8
description: Like the Hailo-8, a dataflow chip without DRAM, on four lanes of PCIe Gen3
family: hailo-8
cores: 512
pipeline: {controllers: 106.8}
sram_kib: 30920.0
provenance:
  cores: 'published: 26 TOPS, community.hailo.ai/t/what-are-differences-between-hailo-8-and-hailo-8l/1675'
  pipeline.controllers: 'assumed: not published; searched with the measurements in view, by benchmarks/hailo_contexts.py'
  sram_kib: 'assumed: not published; searched with the measurements in view, by benchmarks/hailo_contexts.py'
