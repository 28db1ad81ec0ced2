# What `npusweep run` does with no arguments. Nothing here needs a download.
models:
  # Built with seeded weights and left unfrozen, as an exporter would leave them.
  - builtin: mobilenet_v2
  - builtin: keyword_spotter
  - builtin: small_vit
  - builtin: resnet8_training
  # Published networks from the onnx package, with placeholder weights.
  - builtin: squeezenet
  - builtin: shufflenet
  - builtin: inception_v1
  - builtin: resnet50
devices:
  - ethos-u55-128
  - ethos-u65-512
  - dpu-b4096-kv260
  - eyeriss
  - systolic-32x32-ws
