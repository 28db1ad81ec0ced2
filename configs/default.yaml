# This is the sweep that `npusweep run` runs when it has no arguments. Nothing here needs a download.
models:
  # These models are built with seeded weights and left unfrozen, as an exporter would leave them.
  - builtin: yolo_detector
  - builtin: small_llm
    llm: {prompt_tokens: 128, context_tokens: 160}
  - builtin: mobilenet_v2
  - builtin: keyword_spotter
  - builtin: small_vit
  - builtin: resnet8_training
  # These published networks come from the onnx package, and have placeholder weights.
  - builtin: squeezenet
  - builtin: shufflenet
  - builtin: inception_v1
  - builtin: resnet50
# These are also the default devices of a sweep file without `devices`, and of `npusweep run MODEL`.
devices:
  - orin-nano-super
  - rpi5
  - rk3588
  - hailo-8l
  - qcs6490
  - stm32n6
  - ethos-u55-128
  - imx93
  - dpu-b4096-kv260
