name: ethos-u65-512
description: Like an Arm Ethos-U65 with two cores of 256 MACs; DRAM, with SRAM as its cache
family: ethos-u65
cores: 2
accuracy: {evidence: vendor-estimate, mean_error_percent: 2.2, worst_error_percent: 8.3, networks: 20}
provenance:
  cores: 'published: Vela 5.2.0, architecture_features.py'
