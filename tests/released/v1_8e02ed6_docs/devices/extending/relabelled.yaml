# Only labels change, and defaults are written out, so the evidence stays.
extends: stm32n6
name: our-kit
description: The kit on our desk
toolchain: ST Edge AI Core 3.0.0
research_design: true
cores: 1
energy: {mac_pj: 0.3, static_mw: 120}
provenance: {energy: 'assumed: from one reading of the supply current'}
calibration:
  inference_overhead_us: {start: 20, low: 1, high: 200}
