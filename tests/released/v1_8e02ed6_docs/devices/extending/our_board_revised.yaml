# It extends a file that extends the catalogue, and loses that file's evidence.
extends: our_board.yaml
blocks: {off_chip: {read_latency_cycles: 128}}
cascades: null
extra_operators: [LayerNormalization]
limits: {Conv: {max_kernel: [2, 2]}, resize: null}
