models:
  - path: models/vision.onnx
    inputs: {image: 1x3x32x32}
    zero_weights: 0.6
    io_layouts: free
    devices: [small, wide]
    optimization:
      custom_optimizers:
        - {name: replace_activation, parameter_map: {from: SiLU, to: Relu}}
    budget: {latency_ms: {small: 0.01, default: 50}, no_fallback: false}
  - path: models/vis*.onnx
    name: backbone
    dims: {batch: 1, side: 32}
    devices: ["small[sram_kib=8]", dataflow]
    optimization:
      level: extended
      custom_optimizers:
        - name: cut_outputs
          parameter_map: {tensors: [residual]}
  - path: models/sequence.onnx
    samples: samples.npz
    precision: w8a16
    devices: [dataflow, tall]
    budget: {weights_kib: 1, fits: {dataflow: true, default: false}}
  - builtin: keyword_spotter
    devices: [small, ethos-u55-128, stm32n6]
  - builtin: small_llm
    llm: {prompt_tokens: 8, context_tokens: 16}
    devices: [rk3588-3core]
devices:
  - {device: devices/complete/weight_stationary.yaml, name: small, efficiency: 0.7, sram_kib: [8, 64]}
  - extends: devices/complete/channel_parallel.yaml
    name: wide
    array.output_channels: 32
    array.pixels: [[1, 1], [2, 4]]
    host: {clock_mhz: [600, 1200]}
    operators: [convolution, pooling, elementwise]
    extra_operators: [activation]
  - path: devices/complete/pipeline.yaml
    name: dataflow
    pipeline.controllers: [8, 64]
    accuracy: {evidence: measured, mean_error_percent: 20}
  - {device: devices/complete/blocks.yaml, name: tall, blocks: {largest: [32, 4, 16]}, blocks.sram.burst_bytes: 16}
  - {device: ethos-u55-128, sram_kib: [256, 512]}
  - {name: stm32n6}
  - rk3588-3core
optimization:
  level: all
  remove_training_ops: true
  fold_constants: yes
  remove_dead_code: true
  optimize_sequential_ops: true
  precision: int8
variants:
  full: {}
  logits:
    level: -1
    optimize_sequential_ops: off
    precision: int16
    custom_optimizers:
      - {name: "final_softmax:keep_logits", parameter_map: {operators: [Softmax, Sigmoid]}}
budget:
  latency_ms: {default: 100, rk3588-3core: null}
  peak_sram_kib: 4096
  energy_mj: {small: 5}
  no_fallback: {default: false, stm32n6: true}
compare: {max_slowdown_percent: 2, fail_unchecked: false}
cache: {enabled: true, folder: cache, max_mib: 64}
execution: {workers: 1, time_limit_s: 300, memory_limit_mib: 4096}
keep_runs: 30
