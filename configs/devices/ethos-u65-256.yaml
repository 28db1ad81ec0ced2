name: ethos-u65-256
description: Like an Arm Ethos-U65 with 256 MACs; DRAM, with SRAM as its cache
family: ethos-u65
accuracy: {evidence: vendor-estimate, mean_error_percent: 4.7, worst_error_percent: 36.4, networks: 20}
