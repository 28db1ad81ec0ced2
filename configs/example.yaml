# This sweep shows what freezing, a larger batch and a simpler activation gain.
# Run it with `npusweep run configs/example.yaml`.
models:
  # List your own models here, with paths relative to this file:
  # - path: models/*.onnx
  - builtin: keyword_spotter
  - builtin: small_vit
    dims: {batch: 1}
  - builtin: small_vit
    name: small_vit_batch4
    inputs: {image: [4, 3, 96, 96]}
devices: [ethos-u55-128, ethos-u65-512]
optimization:
  level: all
variants:
  as_exported: {level: disabled}
  frozen: {}
  with_relu:
    custom_optimizers:
      - name: replace_activation
        parameter_map: {from: Gelu, to: Relu}
