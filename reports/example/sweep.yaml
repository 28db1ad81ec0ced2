models:
  - builtin: yolo_detector
    devices: [rk3588, qcs6490, hailo-8l, stm32n6]
    budget: {latency_ms: 30}
  - builtin: mobilenet_v2
    budget: {latency_ms: 20}
  - builtin: keyword_spotter
  - builtin: small_vit
  - builtin: resnet8_training
  - builtin: squeezenet
  - builtin: resnet50
devices:
  - ethos-u55-128
  - stm32n6
  - rk3588
  - qcs6490
  - hailo-8l
  - edge-tpu
  - {device: ethos-u65-512, sram_kib: [384, 2048]}
