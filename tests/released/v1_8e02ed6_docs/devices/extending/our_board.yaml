# Edited hardware, with an `accuracy` of its own.
extends: ethos-u55-128
name: our-board
clock_mhz: 400
sram_kib: 512
host: {clock_mhz: 160}
accuracy: {evidence: measured, mean_error_percent: 6, networks: 4}
