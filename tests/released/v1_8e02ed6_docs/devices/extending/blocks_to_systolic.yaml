# It inherits rates that only a device with `blocks` uses.
extends: ethos-u55-128
research_design: true
blocks: null
array:
  dataflow: weight-stationary
  rows: 16
  columns: 8
  pixels: null
  input_channels: null
  output_channels: null
  reduction_steps: null
