models:
  - models/*.onnx
  - path: dynamic.onnx
    name: =détecteur
    inputs: {image: 2x3x6x6}
    dims: {batch: 2}
    samples: samples.npz
    zero_weights: 0.5
    io_layouts: free
    budget: {latency_ms: 0.001, no_fallback: false}
  - builtin: keyword_spotter
  - hub: example/model
    file: onnx/encoder.onnx
    revision: v1
devices:
  - eyeriss
  - {device: devices/typed.yaml, sram_kib: [1, 64]}
  - {extends: devices/calibrated.yaml, name: board, array.columns: 8, host: {clock_mhz: 600}}
optimization:
  level: extended
  remove_training_ops: true
  fold_constants: true
  remove_dead_code: true
  optimize_sequential_ops: false
variants:
  as_exported: {level: disabled, optimize_sequential_ops: true}
  with_relu:
    level: 0
    optimize_sequential_ops: true
    custom_optimizers:
      - name: replace_activation
        parameter_map: {from: HardSwish, to: Relu}
budget:
  latency_ms: 100
  peak_sram_kib: 512
  energy_mj: 10
  no_fallback: false
  fits: true
compare:
  baseline: runs/20261226T044449Z
  max_slowdown_percent: 2.5
cache:
  enabled: true
  folder: cache
  max_mib: 64
execution:
  dask: local
  workers: 1
  time_limit_s: 300
  memory_limit_mib: 4096
keep_runs: 30
