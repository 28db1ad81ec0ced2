name: ethos-u55-256
description: Like an Arm Ethos-U55 with 256 MACs; feature maps in SRAM, weights in flash
family: ethos-u55
accuracy: {evidence: vendor-estimate, mean_error_percent: 1.8, worst_error_percent: 5.2, networks: 20}
