models: [models/net.onnx]
devices:
  - ethos-u55-128
  - {device: rk3588, name: slow-board, clock_mhz: 500}
compare: {max_slowdown_percent: 2}
