name: hailo-10h
description: Like the Hailo-10H, a dataflow chip that loads its contexts from a DRAM of its own
family: hailo
toolchain: Hailo Dataflow Compiler 5.2.0
clock_mhz: 500.0
cores: 320
pipeline: {controllers: 82.0, controller_setup_us: 9.63, context_switch_us: 100.0}
sram_kib: 19325.0
dram_bandwidth_gb_s: 8.5
weight_bandwidth_gb_s: 30.6
host: {link_gb_s: 0.467}
accuracy:
  evidence: measured
  mean_error_percent: 18.5
  median_error_percent: 10.9
  worst_error_percent: 69.5
  networks: 43
  families: 12
  low_factor: 0.72
  high_factor: 1.5
  classes:
  - features: []
    low_factor: 0.754
    high_factor: 1.44
    networks: 10
    max_host_share: 0.27
  - features: [attention, several-contexts]
    low_factor: 0.724
    high_factor: 1.5
    networks: 7
    max_host_share: 0.57
  - features: [attention, transformer, several-contexts]
    low_factor: 0.609
    high_factor: 2.18
    networks: 12
    max_host_share: 0.06
  - features: [several-contexts]
    low_factor: 0.717
    high_factor: 1.58
    networks: 14
    max_host_share: 0.71
  checked_on:
    precisions: [int8]
    features: [convolution, depthwise, convolution-3d, gating, concat, resize, attention, transformer, several-contexts]
    max_host_share: 0.71
    macs: [142394128, 128901632000]
    weight_bytes: [2326177, 88103169]
    batch: [1, 1]
    throughput_only: true
  seal: hw-e301def8ca31
calibration:
  weight_bandwidth_gb_s: {start: 8.5, low: 1.0, high: 34.0}
  host.link_gb_s: {start: 0.5, low: 0.1, high: 3.94}
  pipeline.controller_setup_us: {start: 10.0, low: 0.1, high: 200.0}
provenance:
  clock_mhz: 'assumed: chosen with the measurements in view; its stages stream a quarter faster than the Hailo-8''s'
  cores: 'assumed: at this clock they give the 20 TOPS that a third party quotes'
  dram_bandwidth_gb_s: 'assumed: half the peak of 32 bits of LPDDR4X, which a third party says that it has'
  host.link_gb_s: 'fitted: to 43 networks in latencies.csv'
  pipeline.context_switch_us: 'assumed: not published; shorter than the Hailo-8''s, as no host takes part'
  pipeline.controller_setup_us: 'fitted: empirical; to 43 networks in latencies.csv'
  pipeline.controllers: 'assumed: not published; searched with the measurements in view, by benchmarks/hailo_contexts.py'
  sram_kib: 'assumed: not published; searched with the measurements in view, by benchmarks/hailo_contexts.py'
  weight_bandwidth_gb_s: 'fitted: empirical; to 43 networks in latencies.csv'
