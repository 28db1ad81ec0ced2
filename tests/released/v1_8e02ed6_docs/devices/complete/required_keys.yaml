# Only the required keys, in the less usual ways of typing keys, choices and numbers.
Clock MHz: 1_000
array: {Dataflow: Input_Stationary, ROWS: 016, columns: 8}
elements-per-cycle: {elementwise: 8}
sram_kib: 6.4e1
dram-bandwidth-gb-s: 2
operators: [convolution, matmul, pooling, activation, elementwise]
