family: hailo
toolchain: Hailo Dataflow Compiler, as in the Hailo Model Zoo v2.18
clock_mhz: 400.0
pipeline: {controller_setup_us: 15.3, context_switch_us: 300.0}
dram_bandwidth_gb_s: 3.3
weight_bandwidth_gb_s: 7.07
host: {link_gb_s: 1.25}
calibration:
  weight_bandwidth_gb_s: {start: 3.94, low: 1.0, high: 7.88}
  pipeline.controller_setup_us: {start: 10.0, low: 0.1, high: 200.0}
provenance:
  clock_mhz: 'published: hailo-ai/hailort v4.23.0, user_config_common.h, whose highest setting it is'
  dram_bandwidth_gb_s: 'assumed: it has no DRAM, so tensors wait in the host''s; PCIe Gen3 x4 less its packets'' overhead'
  host.link_gb_s: 'assumed: chosen with the measurements in view; it limits only two networks, too few to fit it'
  pipeline.context_switch_us: 'assumed: not published, and the measurements can''t tell it from the controllers'' setup'
  pipeline.controller_setup_us: 'fitted: empirical; to 46 networks in latencies.csv, on 2 devices at once'
  weight_bandwidth_gb_s: 'fitted: empirical; to 46 networks in latencies.csv, on 2 devices at once'
