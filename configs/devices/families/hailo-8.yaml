family: hailo
toolchain: Hailo Dataflow Compiler, as in the Hailo Model Zoo v2.18
clock_mhz: 400.0
pipeline: {controller_setup_us: 4.0, context_switch_us: 650.0}
dram_bandwidth_gb_s: 3.94
host: {link_gb_s: 1.97}
provenance:
  clock_mhz: 'published: hailo-ai/hailort v4.23.0, user_config_common.h, whose highest setting it is'
  dram_bandwidth_gb_s: 'published: it has no DRAM, so weights and tensors wait in the host''s; this is the raw rate of PCIe Gen3 x4'
  host.link_gb_s: 'assumed: a prior of half the raw rate, since the host also copies each frame'
  pipeline.context_switch_us: 'assumed: a prior, which `work_rates` corrects'
  pipeline.controller_setup_us: 'assumed: a prior, which `work_rates` corrects'
