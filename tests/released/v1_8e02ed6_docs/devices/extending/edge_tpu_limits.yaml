extends: edge-tpu
max_partitions: null
weight_cache_kib: null
energy: null
extra_operators: [HardSwish, recurrent]
limits:
  Conv: {max_kernel: [7, 7], constant_weights: true}
  matmul: null
  Softmax: {max_rows: null}
  Resize:
    resizes:
    - {modes: [nearest], scales: [2, 4], equal_scales: true}
