models:
  - builtin: mobilenet_v2
    budget: {latency_ms: 20}
  - builtin: keyword_spotter
  - builtin: small_vit
  - builtin: resnet8_training
  - builtin: squeezenet
  - builtin: resnet50
devices:
  - ethos-u55-128
  - ethos-u65-512
  - stm32n6
  - dpu-b4096-kv260
  - edge-tpu
  - {device: systolic-32x32-ws, sram_kib: [128, 1024]}
